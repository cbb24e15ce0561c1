# A diagnosis from graph metrics, in a simulated cohort. It runs as it is:
#   cohortgraph check study.yaml    reads everything, counts people and lists all problems
#   cohortgraph run study.yaml      writes results/first/report.html
#   cohortgraph manual WORD         explains a method or a setting, such as `thresholds`
#   cohortgraph recipes             lists studies of omics, questionnaires and health records
name: first    # results go to results/first/
seed: 1        # decides the folds and the resamples

cohorts:
  clinic:
    # For your own data, delete the next line and remove the `#>` from those below it.
    simulate: {individuals: 250, nodes: 24}
    #>individuals:            # a row an individual: CSV, TSV, Excel, SPSS, Parquet or R data
    #>  path: people.csv      # relative to this file
    #>  id: id                # the column of ids
    #>  missing: [-99]        # codes for a missing value, besides an empty cell and NA
    #>layers:
    #>  signal:
    #>    kind: timeseries    # a column a node; or `connectome`, or `table`
    #>    path: "series/{id}.tsv"

networks:
  pearson: {method: pearson, layer: signal}

features:
  curves:      # graph metrics, at each density of a grid
    method: graph
    network: pearson
    sparsify: {method: density, grid: {start: 0.1, stop: 0.5, step: 0.05}}
    metrics: [clustering, path_length, global_efficiency]

models:        # each is compared with the covariates alone, and with ridge on all edges
  average: {method: linear, features: [curves]}
  best_threshold: {method: linear, features: [curves], thresholds: best}

analyses:
  diagnosis:
    kind: prediction
    cohort: clinic
    # Or {kind: continuous, column: ...}, {kind: survival, time: ..., event: ...}
    outcome: {kind: binary, column: diagnosis, positive: case}
    covariates: [age, sex]              # columns of the individuals' table
    models: [average, best_threshold]
    # To test on unseen sites: {folds: leave_one_group_out, groups: site}, or {external: [COHORT]}
    validation: {folds: 5, repeats: 2}
