# Depressive symptoms after two weeks of diaries, beyond those before them, in 79 students in March
# 2020: four prompts a day for 14 days.
#
# The data are from Fried, Papanikolaou and Epskamp (2022), Clinical Psychological Science 10:340,
# https://osf.io/mvdpe/. The openESM catalogue lists the licence CC BY 4.0. The files are fetched
# from a fixed version of a public copy.
name: esm_fried
seed: 1

cohorts:
  students:
    download:
      url: https://raw.githubusercontent.com/jmbh/EmotionTimeSeries/98043b51a350d4b72152d7c77f4fb44d4821368d/DataFromAuthors/Fried2021/4.Data
      manifest: esm_fried.manifest.tsv
      folder: ../../resources/esm_fried
    individuals:
      path: ../../resources/esm_fried/clean_prepost.csv
      id: ID
      derive: # the seven depression items of the DASS-21, answered from 1 to 4
        depression_before:
          {sum: [Pre3, Pre5, Pre10, Pre13, Pre16, Pre17, Pre21], scale: [1, 4]}
        depression_after:
          {sum: [Post40, Post42, Post47, Post50, Post53, Post54, Post58], scale: [1, 4]}
    layers:
      mood:
        kind: timeseries
        path: ../../resources/esm_fried/clean_ema.csv
        id: ID
        day: Day
        time: beepvar
        max_step: 1
        repeated: first # a few prompts were answered twice
        derive:
          stress: {mean: [Q1, Q2]}
          anxiety: {mean: [Q3, Q4]}
          depression: {mean: [Q5, Q6]}
          fatigue: {mean: [Q7]}
          loneliness: {mean: [Q9]}
          anger: {mean: [Q10]}
        columns: [stress, anxiety, depression, fatigue, loneliness, anger]
        min_time_points: 30

networks:
  temporal: {method: var, layer: mood}
  contemporaneous:
    {method: graphical_var, layer: mood, network: contemporaneous, penalties: 10, allow_empty: true}

features:
  lagged_effects: {method: edges, network: temporal}
  partial_correlations: {method: edges, network: contemporaneous}

models:
  temporal: {method: ridge, features: [lagged_effects]}
  contemporaneous: {method: ridge, features: [partial_correlations]}

analyses:
  depression:
    kind: prediction
    cohort: students
    outcome: {kind: continuous, column: depression_after}
    covariates: [depression_before]
    models: [temporal, contemporaneous]
    validation: {folds: 5, repeats: 2}
