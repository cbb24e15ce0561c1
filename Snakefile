# cohortgraph: from a study file to networks, features, validated models and a report.

from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/common.smk"
include: "workflow/rules/cohorts.smk"
include: "workflow/rules/events.smk"
include: "workflow/rules/networks.smk"
include: "workflow/rules/features.smk"
include: "workflow/rules/prediction.smk"
include: "workflow/rules/associations.smk"
include: "workflow/rules/simulation.smk"
include: "workflow/rules/structure.smk"
include: "workflow/rules/subtypes.smk"
include: "workflow/rules/ranking.smk"
include: "workflow/rules/links.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        [path.removeprefix(PREFIX) for path in PLAN.published],
