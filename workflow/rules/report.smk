rule draw_figures:
    """Draw an analysis's figures from its tables."""
    input:
        unpack(planned("draw_figures")),
    output:
        report(
            directory(f"{RESULTS}/analyses/{{analysis}}/figures"),
            patterns=["{figure}.svg"],
            category="{analysis}",
            subcategory="Figures",
        ),
    log:
        f"{LOGS}/draw_figures/{{analysis}}.log",
    conda:
        ENVIRONMENT
    threads: threads_for
    resources:
        mem_mb=memory_for,
        runtime=minutes_for,
    shell:
        STEP


rule write_report:
    """Write the page, and the record of settings, versions, inputs and times."""
    input:
        unpack(planned("write_report")),
    output:
        report(f"{RESULTS}/report.html", category="Study"),
        f"{RESULTS}/provenance.json",
        f"{RESULTS}/timings.tsv",
        f"{RESULTS}/findings.txt",
    log:
        f"{LOGS}/write_report.log",
    conda:
        ENVIRONMENT
    threads: threads_for
    resources:
        mem_mb=memory_for,
        runtime=minutes_for,
    shell:
        STEP
