# Invents study.csv, and writes what R finds in it to expected.csv, for tests/core/test_against_r.py.
# Run `Rscript make.R` in this folder. The files here are from R 4.2.2, pROC 1.18.0, rms 6.5-0 and metafor 3.8-1.
suppressMessages({ library(pROC); library(rms); library(metafor) })

set.seed(20)
n <- 800
patient <- sort(sample(350, n, replace = TRUE))
site <- sample(8, 350, replace = TRUE)[patient]
age <- round(rnorm(350, 62, 12))[patient]
platelets <- round(rnorm(n, 250, 130))
sex <- sample(c("female", "male"), 350, replace = TRUE)[patient]
stage <- sample(c("I", "II", "III"), n, replace = TRUE, prob = c(0.3, 0.5, 0.2))
signal <- 0.05 * (age - 62) - 0.003 * (platelets - 250) + 0.5 * (sex == "male") + c(I = -0.7, II = 0, III = 0.9)[stage]
died <- rbinom(n, 1, plogis(-1.9 + signal * (0.3 + site / 5) + rnorm(350, 0, 0.8)[patient]))
risk <- round(plogis(-1.5 + 1.4 * signal), 3)  # Too high and too extreme. Rounding makes ties.
rival <- round(plogis(-1.9 + signal + rnorm(n, 0, 0.5)), 3)
weight <- sample(c(1, 2, 5), n, replace = TRUE)
study <- data.frame(patient, site, weight, risk, rival, age, platelets, sex, stage, died)
write.csv(study, "study.csv", row.names = FALSE, quote = FALSE)

lines <- character()
put <- function(name, ...) lines <<- c(lines, paste(c(name, sprintf("%.10g", c(...))), collapse = ","))
wald <- function(value, error) value + c(0, -1, 1) * qnorm(0.975) * error
curve <- function(scores, rows = TRUE) roc(died[rows], scores[rows], direction = "<", levels = 0:1)

ours <- curve(risk)
theirs <- curve(rival)
put("auc", ci.auc(ours, method = "delong")[c(2, 1, 3)])
put("auc_error", sqrt(var(ours)))
paired <- roc.test(ours, theirs, method = "delong", paired = TRUE)
put("auc_change", -diff(paired$estimate), paired$conf.int)
put("auc_change_p", paired$p.value)
put("youden", unlist(coords(ours, "best", best.method = "youden", ret = c("sensitivity", "specificity"))))
points <- coords(ours, "all", ret = c("sensitivity", "specificity"))
reaching <- points[points$sensitivity >= 0.9, ]
put("sensitivity_90", unlist(reaching[which.max(reaching$specificity), ]))

# pROC counts the calls. The formulas are Vickers and Elkin's, and Simel's.
thresholds <- c(0.05, 0.1, 0.2, 0.4)
calls <- coords(ours, thresholds, input = "threshold", ret = c("tp", "fp", "fn", "tn"))
put("net_benefit", (calls$tp - calls$fp * thresholds / (1 - thresholds)) / n)
with(calls[3, ], {
  ratio <- function(a, b) exp(wald(log(a / (tp + fn) / (b / (fp + tn))), sqrt(1 / a - 1 / (tp + fn) + 1 / b - 1 / (fp + tn))))
  put("positive_likelihood_ratio", ratio(tp, fp))
  put("negative_likelihood_ratio", ratio(fn, tn))
})

logit <- qlogis(risk)
put("brier", val.prob(risk, died, pl = FALSE)["Brier"])
slope <- lrm(died ~ logit, x = TRUE, y = TRUE, eps = 1e-9)
put("calibration_slope", wald(coef(slope)[2], sqrt(vcov(slope)[2, 2])))
intercept <- glm(died ~ offset(logit), family = binomial, epsilon = 1e-12)
put("calibration_intercept", wald(coef(intercept), sqrt(vcov(intercept)[1, 1])))

# robcov leaves out the usual factor for the number of clusters.
clustered <- function(fit, by) diag(vcov(robcov(fit, by))) * length(unique(by)) / (length(unique(by)) - 1)
put("calibration_slope_clustered", wald(coef(slope)[2], sqrt(clustered(slope, patient)[2])))

study$stage <- relevel(factor(stage), "II")
study$hundreds <- platelets / 100
model <- lrm(died ~ age + hundreds + sex + stage, study, x = TRUE, y = TRUE, eps = 1e-9)
ratios <- function(name, values, variances) put(name, exp(mapply(wald, values[-1], sqrt(variances[-1]))))
ratios("odds_ratios", coef(model), diag(vcov(model)))
ratios("odds_ratios_clustered", coef(model), clustered(model, patient))
put("odds_ratio_p", 2 * pnorm(-abs(coef(model) / sqrt(diag(vcov(model)))))[-1])
put("fitted", predict(model, type = "fitted")[1:5])
# A row of weight w has the pull of w copies, and is one observation.
copies <- rep(seq_len(n), weight)
weighted <- lrm(died ~ age + hundreds + sex + stage, study[copies, ], x = TRUE, y = TRUE, eps = 1e-9)
ratios("odds_ratios_weighted", coef(weighted), clustered(weighted, copies))

sites <- lapply(1:8, function(own) curve(risk, site == own))
aucs <- sapply(sites, auc)
put("site_aucs", aucs)
put("site_variances", sapply(sites, var))
pooled <- rma(qlogis(aucs), sapply(sites, var) / (aucs * (1 - aucs))^2, method = "DL", test = "adhoc")
put("pooled_auc", plogis(c(pooled$b, pooled$ci.lb, pooled$ci.ub)))
with(unclass(predict(pooled, pi.type = "riley")), put("new_site", plogis(c(pi.lb, pi.ub))))
put("i_squared", pooled$I2 / 100)

writeLines(lines, "expected.csv")
