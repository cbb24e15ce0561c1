# Writes containers.rda. Made with R 4.2.2 and Biobase 2.58.0.
values <- matrix(as.numeric(1:6), 2, dimnames = list(c("g1", "g2"), c("p1", "p2", "p3")))
people <- data.frame(age = c(40, 50, 60), row.names = colnames(values))
nested <- list(layers = list(rna = values), unnamed = list("text", values))
eset <- Biobase::ExpressionSet(values, Biobase::AnnotatedDataFrame(people))
save(nested, eset, file = "containers.rda")
