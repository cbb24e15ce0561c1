# Does a model of autism from resting-state fMRI hold at other sites? Each of four ABIDE sites is
# left out in turn; then the models, fitted on all four, are tested on two that were held back.
#
# The data are licensed CC BY-NC-SA 3.0, for non-commercial research. Cite
#   Di Martino et al. (2014), Molecular Psychiatry 19:659, and
#   Craddock et al. (2013), Frontiers in Neuroinformatics (the Preprocessed Connectomes Project).
name: abide_sites
seed: 1

cohorts:
  discovery: &abide
    download:
      url: https://s3.amazonaws.com/fcp-indi/data/Projects/ABIDE_Initiative
      manifest: abide.manifest.tsv
      folder: ../../resources/abide
    individuals: &people
      path: ../../resources/abide/Phenotypic_V1_0b_preprocessed1.csv
      id: FILE_ID
      missing: [-9999, no_filename]
      where: {SITE_ID: [NYU, USM, UCLA_1, PITT], func_mean_fd: {max: 0.2}}
    layers:
      bold:
        kind: timeseries
        path: "../../resources/abide/Outputs/cpac/filt_noglobal/rois_ho/{id}_rois_ho.1D"
  held_back:
    <<: *abide
    individuals: {<<: *people, where: {SITE_ID: [TRINITY, YALE], func_mean_fd: {max: 0.2}}}

networks:
  pearson: {method: pearson, layer: bold}

features:
  curves:
    method: graph
    network: pearson
    sparsify: {method: density, grid: {start: 0.1, stop: 0.5, step: 0.05}}
    metrics: [clustering, path_length, global_efficiency]
  tangent: {method: tangent, layer: bold}

models:
  metrics: {method: linear, features: [curves]}
  tangent: {method: ridge, features: [tangent]}

analyses:
  autism:
    kind: prediction
    cohort: discovery
    outcome: {kind: binary, column: DX_GROUP, positive: 1}
    covariates: [AGE_AT_SCAN, SEX, func_mean_fd, FIQ]
    models: [metrics, tangent]
    validation: {folds: leave_one_group_out, groups: SITE_ID, external: [held_back]}
