# The nine items of the COPE index in 908 family carers, by sex, straight from an SPSS file.
#
# The data are an extract of the EUROFAMCARE survey. They are fetched from a fixed version of the
# easystats project's repository (GPL-3).
name: efc_spss
seed: 1

cohorts:
  carers:
    download:
      url: https://raw.githubusercontent.com/easystats/circus/8f20bed986d430142b0f6c631ff7b3787f8c811e/data
      manifest: efc_spss.manifest.tsv
      folder: ../../resources/efc_spss
    individuals: ../../resources/efc_spss/EFC.sav
    layers:
      cope: {kind: table, columns: ["c??cop?"]}

networks:
  lasso: {method: ebic_glasso, layer: cope, correlation: polychoric}

analyses:
  by_sex: {kind: structure, cohort: carers, networks: [lasso], groups: c161sex}
