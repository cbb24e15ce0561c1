# Three questionnaires with no id column: bridges between depression and obsessive-compulsive
# symptoms, post-traumatic stress with missing answers, and depression in three groups of pupils.
#
# The data are those of the R package MPsychoR (GPL-2), fetched from a fixed version.
# Cite McNally et al. (2017), Psychological Medicine 47:1204; McNally et al. (2015), Clinical
# Psychological Science 3:836; and Vaughn-Coaxum et al., Clinical Psychological Science 4:239.
name: mpsychor
seed: 1

cohorts:
  patients:
    download: &package
      url: https://raw.githubusercontent.com/cran/MPsychoR/717f2223eecdd97ad55ed9d073410512b1e94077/data
      manifest: mpsychor.manifest.tsv
      folder: ../../resources/mpsychor
    individuals: ../../resources/mpsychor/Rogers.rda
    layers:
      items: {kind: table, columns: ["?*"]}  # all but R's row names
  survivors:
    download: *package
    individuals: ../../resources/mpsychor/Wenchuan.rda
    layers:
      items: {kind: table, columns: ["?*"]}
  pupils:
    download: *package
    individuals: ../../resources/mpsychor/YouthDep.rda
    layers:
      items: {kind: table, columns: ["CDI*"]}

networks:
  spearman_lasso: {method: ebic_glasso, layer: items, correlation: spearman}
  bic_lasso: {method: ebic_glasso, layer: items, correlation: spearman, gamma: 0}
  polychoric_lasso: {method: ebic_glasso, layer: items, correlation: polychoric}

analyses:
  comorbidity:
    kind: structure
    cohort: patients
    networks: [spearman_lasso]
    centralities: [bridge_expected_influence, bridge_strength, strength]
    communities:
      Depression:
        [onset, middle, late, hypersom, sad, decappetite, incappetite, weightloss, weightgain,
         concen, guilt, suicide, anhedonia, fatigue, retard, agitation]
      OCD:
        [obtime, obinterfer, obdistress, obresist, obcontrol, comptime, compinterf, compdis,
         compresis, compcont]
  stress:
    kind: structure
    cohort: survivors
    networks: [polychoric_lasso]
  depression:
    kind: structure
    cohort: pupils
    networks: [bic_lasso] # the default gamma leaves two of these groups nearly empty
    where: {race: {other_than: [Asian/Pacific-Islander]}} # 174 are too few for 26 items
    groups: race
    equal_size: true
    centralities: [strength]
