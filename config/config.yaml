# The demo: all five families of methods, offline. Its cohorts are simulated, with a truth that the
# report states, but for a real breast cancer cohort that comes with scikit-survival.
name: demo
seed: 1

cohorts:
  simulated:
    simulate: {individuals: 240, nodes: 40, time_points: 150}
  breast_cancer: {bundled: gse7390}
  questionnaire:
    simulate_answers: {individuals: 250}
  tumours:
    simulate_tumours: {individuals: 120}
  three_layers:
    simulate_layers: {individuals: 120}
  records:
    simulate_records: {individuals: 600}

networks:
  interactome: {method: simulated}
  pearson: {method: pearson, layer: signal}
  coexpression: {method: pearson, layer: expression}
  lioness: {method: lioness, of: coexpression}
  partial_correlations: {method: ebic_glasso, layer: answers}
  by_expression: {method: scaled_euclidean, layer: expression}
  by_methylation: {method: scaled_euclidean, layer: methylation}
  by_protein: {method: scaled_euclidean, layer: protein}

features:
  curves:
    method: graph
    network: pearson
    sparsify: {method: density, grid: {start: 0.02, stop: 0.5, step: 0.02}}
    metrics: [clustering, path_length, global_efficiency]
  tangent: {method: tangent, layer: signal}
  lioness_edges: {method: edges, network: lioness}
  code_groups: {method: codes, layer: codes, ancestors: true}
  match: {method: match_scores, layer: codes, scores: [node, pattern]}
  phenotypes: {method: temporal_phenotypes, layer: codes, phenotypes: 8}

models:
  average: {method: linear, features: [curves]}
  best_threshold: {method: linear, features: [curves], thresholds: best}
  functional: {method: linear, features: [curves], thresholds: functional}
  curves_and_tangent: {method: ridge, features: [curves, tangent], thresholds: all}
  lioness: {method: ridge, features: [lioness_edges]}
  netdx: {method: netdx, networks: [by_expression, by_methylation, by_protein]}
  code_groups: {method: ridge, features: [code_groups], standardise: false}
  order_of_codes: {method: ridge, features: [match, phenotypes]}

analyses:
  severity:
    kind: prediction
    cohort: simulated
    outcome: {kind: continuous, column: severity}
    covariates: [age, sex]
    models: [average, best_threshold, functional, curves_and_tangent]
  diagnosis:
    kind: prediction
    cohort: simulated
    outcome: {kind: binary, column: diagnosis, positive: case}
    covariates: [age, sex, site]
    models: [average, best_threshold, functional]
    validation: {folds: 5, repeats: 1, groups: site}
  metastasis:
    kind: prediction
    cohort: breast_cancer
    outcome: {kind: survival, time: days, event: metastasis, horizon: 1825}
    covariates: [age, size, er]
    models: [lioness]
  known_subtype:
    kind: prediction
    cohort: three_layers
    outcome: {kind: categorical, column: subtype}
    models: [netdx]
    validation: {folds: 3, repeats: 1}
  disease:
    kind: prediction
    cohort: records
    outcome: {kind: binary, column: disease, positive: 1}
    covariates: [age]
    models: [code_groups, order_of_codes]
    validation: {folds: 3, repeats: 1, inner_folds: 3}
  next_disease:
    kind: links
    cohort: records
    layer: codes
    methods: [trajectory_ridge, directed]
    targets: new
    folds: 3
  symptoms:
    kind: structure
    cohort: questionnaire
    networks: [partial_correlations]
    centralities: [strength, bridge_strength]
    bootstraps: 50 # few, to be quick; the default is 1,000
    case_drops: 50
  mutation_subtypes:
    kind: subtypes
    cohort: tumours
    find: {method: nbs, layer: mutations, interactome: interactome, min_genes: 5}
    number: 3
    resamples: 30 # few, to be quick; the default is 100
    outcome: {kind: survival, time: years, event: death}
    compare: [subtype]
  patient_groups:
    kind: subtypes
    cohort: three_layers
    find: {method: snf, layers: [expression, methylation, protein]}
    outcome: {kind: survival, time: years, event: death}
    covariates: [age]
    compare: [subtype] # the truth
    resamples: 20 # few, to be quick; the default is 50
  drivers:
    kind: ranking
    cohort: tumours
    interactome: interactome
    evidence:
      mutations: {layer: mutations}
    methods:
      dmfind: {method: dmfind, scores: mutations, permutations: 199}
    known: # the three pathways that drive the simulated tumours
      [g1, g2, g3, g4, g5, g6, g7, g8, g9, g10, g11, g12, g13, g14, g15,
       g16, g17, g18, g19, g20, g21, g22, g23, g24, g25, g26, g27, g28, g29, g30,
       g31, g32, g33, g34, g35, g36, g37, g38, g39, g40, g41, g42, g43, g44, g45]
    top: 45
