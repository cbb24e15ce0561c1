# Subtypes of 92 adrenocortical carcinomas (TCGA), of whom only 43 have all five layers.
#
# The data are the object miniACC of the R package MultiAssayExperiment (Artistic-2.0), fetched from
# a fixed version. Cite
#   Zheng et al. (2016), Cancer Cell 29:723.
name: acc_subtypes
seed: 1

cohorts:
  acc:
    download:
      url: https://raw.githubusercontent.com/waldronlab/MultiAssayExperiment/131e0bf342bf930f728d750d0776765ba1894653/data
      manifest: acc_subtypes.manifest.tsv
      folder: ../../resources/acc_mini
    individuals:
      path: &file ../../resources/acc_mini/miniACC.RData
      object: miniACC.colData
      id: patientID
      derive:
        days: {coalesce: [days_to_death, days_to_last_followup]}
    layers:
      rna:
        <<: &assay {kind: table, path: *file, individuals_in: columns, ids: {parts: 3}}
        object: miniACC.RNASeq2GeneNorm.exprs
        transform: log1p
      mirna: {<<: *assay, object: miniACC.miRNASeqGene.exprs, transform: log1p}
      copy_number: {<<: *assay, object: miniACC.gistict.1}
      protein: {<<: *assay, object: miniACC.RPPAArray.exprs}
      mutations: {<<: *assay, object: miniACC.Mutations}

networks:
  shared_mutations: {method: shared_mutations, layer: mutations}

analyses:
  five_layers:  # everyone, on the layers that they have
    <<: &question
      kind: subtypes
      cohort: acc
      outcome: {kind: survival, time: days, event: vital_status}
      covariates: [years_to_birth, gender]
      compare: [C1A.C1B, COC]  # the study's own clusters, from the same tumours
      # To name the markers' pathways, get ReactomePathways.gmt from https://reactome.org and add
      # pathways: ReactomePathways.gmt
    find: {method: nemo, layers: [rna, mirna, copy_number, protein], networks: [shared_mutations]}
  three_layers:  # the 77 who have all of them
    <<: *question
    find: {method: snf, layers: [rna, mirna, copy_number], neighbours: 15}
