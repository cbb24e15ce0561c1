# Writes containers.rda. Made with R 4.2.2 and Biobase 2.58.0.
values <- matrix(as.numeric(1:6), 2, dimnames = list(c("g1", "g2"), c("p1", "p2", "p3")))
people <- data.frame(age = c(40, 50, 60), row.names = colnames(values))
nested <- list(layers = list(rna = values), unnamed = list("text", values))
eset <- Biobase::ExpressionSet(values, Biobase::AnnotatedDataFrame(people))
save(nested, eset, file = "containers.rda")

# Writes workspace.rda: names that repeat or are lacking, and tables that cannot be read.
numbered <- function(x) data.frame(id = "a", x = x)
partly <- list(numbered(1), numbered(2), note = "text")
twice <- list(visit = numbered(3), visit = numbered(4))
counts <- table(c("a", "b"), c("u", "v"))
repeated <- data.frame(id = "a", x = 1, x = 2, check.names = FALSE)
save(partly, twice, counts, repeated, file = "workspace.rda")
