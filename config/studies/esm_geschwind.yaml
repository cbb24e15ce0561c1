# Neuroticism from the mood diaries of 130 people with residual depressive symptoms: six items,
# up to ten prompts a day, in the baseline period of a mindfulness trial.
#
# The data are a supplement of Bringmann et al. (2013), PLoS ONE 8:e60188,
# https://doi.org/10.1371/journal.pone.0060188.s004, from the trial of Geschwind et al. (2011),
# Journal of Consulting and Clinical Psychology. Cite both. The openESM catalogue lists the licence
# CC BY-NC 4.0, for non-commercial use. The file is fetched from a fixed version of a public copy.
name: esm_geschwind
seed: 1

cohorts:
  trial:
    download:
      url: https://raw.githubusercontent.com/jmbh/EmotionTimeSeries/98043b51a350d4b72152d7c77f4fb44d4821368d/DataFromAuthors/Bringmann2013
      manifest: esm_geschwind.manifest.tsv
      folder: ../../resources/esm_geschwind
    individuals:
      path: &diaries ../../resources/esm_geschwind/pone.0060188.s004.txt
      id: subjno
      columns: [neur]
      # This person was worried and fearful once, at the same prompt, so least squares cannot tell
      # the two items apart.
      where: {subjno: {other_than: [10766]}}
    layers:
      mood:
        kind: timeseries
        path: *diaries
        id: subjno
        day: dayno
        time: beepno
        max_step: 1
        # Cheerful, pleasantness of the last event, worried, fearful, sad, relaxed.
        columns: [opgewkt_, onplplez, pieker, angstig_, somber__, ontspann]
        # Before treatment, and without the rows that belong to no prompt.
        where: {st_period: 0, beepno: {min: 1}}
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
  neuroticism:
    kind: prediction
    cohort: trial
    outcome: {kind: continuous, column: neur}
    models: [temporal, contemporaneous]
    validation: {folds: 5, repeats: 2}
