# Survival in adrenocortical carcinoma (TCGA) from one stack of LIONESS networks, diffused mutations
# and fused patient networks. With 26 deaths among 75 patients, the intervals are wide.
#
# The tumours are the object miniACC of the R package MultiAssayExperiment (Artistic-2.0), and the
# interactome is the cancer subnetwork of pyNBS. Both are fetched from fixed versions. Cite
#   Zheng et al. (2016), Cancer Cell 29:723, and Huang et al. (2018), Bioinformatics 34:2859.
name: acc_stack
seed: 1

cohorts:
  acc:
    download:
      url: https://raw.githubusercontent.com
      manifest: acc_stack.manifest.tsv
      folder: ../../resources/acc_stack
    individuals:
      path: &file ../../resources/acc_stack/waldronlab/MultiAssayExperiment/131e0bf342bf930f728d750d0776765ba1894653/data/miniACC.RData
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
      mutations: {<<: *assay, object: miniACC.Mutations}

networks:
  interactome:
    method: file
    path: ../../resources/acc_stack/idekerlab/pyNBS/052e2bab289fa8ca13667d0fb8f9cf8dcc2cf400/Examples/Example_Data/Network_Files/CancerSubnetwork.txt
    sha256: 127550cc1c67fdf2d331027313730d0b33fc40dd9d0209b68b8068a77ddd365d
    names: [gene, partner]
  coexpression: {method: pearson, layer: rna}
  lioness: {method: lioness, of: coexpression, interactome: interactome}

features:
  edges: {method: edges, network: lioness}
  heat: {method: diffused, layer: mutations, interactome: interactome}
  fused: {method: snf, layers: [rna, mirna, copy_number], neighbours: 10, dimensions: 5}

models:
  lioness: {method: ridge, features: [edges]}
  diffusion: {method: ridge, features: [heat]}
  fusion: {method: ridge, features: [fused]}
  stack: {method: stack, models: [lioness, diffusion, fusion]}

analyses:
  survival:
    kind: prediction
    cohort: acc
    outcome: {kind: survival, time: days, event: vital_status, horizon: 1096}  # three years
    covariates: [years_to_birth, pathologic_stage]
    models: [stack, lioness, diffusion, fusion]  # the members too, to see what stacking adds
