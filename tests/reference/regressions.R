# Writes regression_data.tsv and regressions.tsv: simulated data, and R's fits to them.
# Run in this folder: Rscript regressions.R
library(survival); library(nnet); library(mgcv); library(glmnet)
set.seed(1)
n <- 120
d <- data.frame(age = round(rnorm(n, 50, 10)), male = rbinom(n, 1, 0.5))
x <- round(t(apply(matrix(rnorm(n * 8), n), 1, cumsum)) / 2, 2)
colnames(x) <- paste0("x", 1:8)
eta <- drop(0.03 * (d$age - 50) + x %*% (0.8 * sin(seq(0, 2 * pi, length.out = 8))))
d <- cbind(d, x, number = round(eta + rnorm(n), 2), case = rbinom(n, 1, plogis(eta)),
           class = as.integer(cut(eta + rlogis(n), c(-Inf, -1, 1, Inf))) - 1,
           time = ceiling(4 * rexp(n, exp(eta))), event = rbinom(n, 1, 0.7))  # many tied times
write.table(d, "regression_data.tsv", sep = "\t", quote = FALSE, row.names = FALSE)

rows <- list()
keep <- function(fit, quantity, values) {
  rows[[length(rows) + 1]] <<- data.frame(fit, quantity, values = paste(signif(values, 10), collapse = " "))
}
wald <- function(name, fit) {
  table <- coef(summary(fit))
  keep(name, "estimate", table[, 1])
  keep(name, "standard_error", sqrt(diag(vcov(fit))))
  keep(name, "p_value", table[, ncol(table)])
}
tight <- glm.control(1e-14)
wald("continuous", lm(number ~ age + male + x2 + x6, d))
wald("binary", glm(case ~ age + male + x2 + x6, binomial, d, control = tight))
cox <- coxph(Surv(time, event) ~ age + male + x2 + x6, d, eps = 1e-11)
wald("survival", cox)
keep("survival", "risk_by_4", 1 - summary(survfit(cox, d[1:3, ]), times = 4)$surv)
multi <- nnet::multinom(class ~ age + male + x2 + x6, d, reltol = 1e-15, maxit = 1000, Hess = TRUE, trace = FALSE)
keep("categorical", "estimate", t(coef(multi)))
keep("categorical", "standard_error", t(summary(multi)$standard.errors))

small <- glm(case ~ age + male, binomial, d, control = tight)
keep("binary", "score_p", anova(small, update(small, ~ . + x6), test = "Rao")[2, "Pr(>Chi)"])
start <- c(coef(coxph(Surv(time, event) ~ age + male, d, eps = 1e-11)), 0)
score <- coxph(Surv(time, event) ~ age + male + x6, d, init = start, iter.max = 0)$score
keep("survival", "score_p", pchisq(score, 1, lower.tail = FALSE))

# The weight function, on the grid 0.1 to 0.8: 8 cubic B-splines, the trapezoid rule, REML.
basis <- splines::splineDesign(-3:8, seq(0, 5, length.out = 8), outer.ok = TRUE)
d$z <- x %*% (c(0.05, rep(0.1, 6), 0.05) * basis)
rough <- list(z = list(crossprod(diff(diag(8), differences = 2))))
for (name in c("continuous", "binary")) {
  d$y <- if (name == "binary") d$case else d$number
  fit <- gam(y ~ age + male + z, if (name == "binary") binomial else gaussian, d, paraPen = rough, method = "REML")
  keep(name, "weight", basis %*% coef(fit)[-(1:3)])
  keep(name, "weight_error", sqrt(diag(basis %*% fit$Vp[-(1:3), -(1:3)] %*% t(basis))))
}

# A random intercept for a binary outcome. Twelve groups by the rank of x6 differ in their risk.
d$group <- factor((rank(d$x6, ties.method = "first") - 1) %/% 10)
fit <- gam(case ~ age + x2 + s(group, bs = "re"), binomial, d, method = "REML")
keep("binary", "mixed_estimate", coef(fit)[1:3])
keep("binary", "mixed_error", sqrt(diag(fit$Vp))[1:3])
keep("binary", "mixed_deviation", fit$sp^-0.5 * sqrt(fit$smooth[[1]]$S.scale))

# glmnet rescales penalty factors to sum to the number of columns, and its loss is a mean.
scaled <- scale(x) * sqrt(n / (n - 1))
net <- function(y, family, alpha) {
  fit <- glmnet(cbind(d$age, d$male, scaled), y, family, alpha = alpha, lambda = c(12, 6, 3) / n * 0.8,
                penalty.factor = c(0, 0, rep(1, 8)), standardize = FALSE, thresh = 1e-15)
  predict(fit, cbind(d$age, d$male, scaled)[1:6, ], s = 3 / n * 0.8, type = if (family == "cox") "link" else "response")
}
keep("continuous", "lasso", net(d$number, "gaussian", 1))
keep("binary", "lasso", net(d$case, "binomial", 1))
keep("binary", "elastic_net", net(d$case, "binomial", 0.5))
keep("categorical", "lasso", t(net(d$class, "multinomial", 1)[, , 1]))
keep("survival", "lasso", net(Surv(d$time + seq_len(n) / 1000, d$event), "cox", 1))  # untied

packages <- c("survival", "nnet", "mgcv", "glmnet")
versions <- paste(packages, sapply(packages, function(name) format(packageVersion(name))), collapse = ", ")
writeLines(paste0("# ", R.version.string, "; ", versions), "regressions.tsv")
suppressWarnings(write.table(do.call(rbind, rows), "regressions.tsv", append = TRUE, sep = "\t", quote = FALSE, row.names = FALSE))
