/* Survival times: Cox's proportional hazards, and accelerated failure time (AFT).
 *
 * In AFT, ln(time) is the margin plus `scale` times noise of a known distribution, and a label is
 * the interval in which the time lies. Nothing here branches on a row, so loops vectorise. */
#ifndef GBT_LOSS_OBJECTIVES_SURVIVAL_H
#define GBT_LOSS_OBJECTIVES_SURVIVAL_H

#include "loss/ordered_rows.h"

/* In a range where the squares of the hazards' sums and their inverses fit a double. */
PORTABLE float cox_margin(float margin) {
    return at_most(at_least(margin, -300), 300);
}

PORTABLE double cox_hazard(float margin) {
    return portable_exp_double(cox_margin(margin));
}

/* The weighted gradient, from the sums of weight / risk and of weight / risk^2 over the events up
 * to the row's time. A row weighs as much in the risk sets. */
PORTABLE gradient cox_gradient(float margin, float label, float weight, sum_pair events) {
    double hazard = cox_hazard(margin), expected = hazard * events.first;
    double curvature = expected - hazard * hazard * events.second * weight;
    return weighted(gradient_of((float)(expected - (label > 0 ? 1 : 0)),
                                at_least((float)curvature, LEAST_HESSIAN)),
                    weight);
}

/* The noise's distribution at one value z. */
typedef struct noise {
    double density;
    double slope, bend;  /* the first derivative of ln(density), and minus the second */
    double below, above; /* the probabilities of the two sides, each precise when it is small */
} noise;

/* Beyond this z no distribution has any weight left in a double. */
#define AFT_FAR 700.0

PORTABLE double exp_or_zero(double x) {
    return portable_exp_double(double_at_least(x, -600)) * (x < -600 ? 0.0 : 1.0);
}

PORTABLE noise noise_at(aft_distribution kind, double z) {
    noise at;
    if (kind == AFT_NORMAL) {
        at.density = 0.3989422804014327 * exp_or_zero(-0.5 * z * z);
        at.slope = -z;
        at.bend = 1;
        double tail = at.density * mills_ratio(fabs(z));
        at.below = z < 0 ? tail : 1 - tail;
        at.above = z < 0 ? 1 - tail : tail;
    } else if (kind == AFT_LOGISTIC) {
        double odds = exp_or_zero(-fabs(z)), body = 1 / (1 + odds), tail = odds * body;
        at.below = z < 0 ? tail : body;
        at.above = z < 0 ? body : tail;
        at.density = tail * body;
        at.slope = at.above - at.below;
        at.bend = 2 * at.density;
    } else {
        double w = exp_or_zero(double_at_most(z, 300));
        at.above = exp_or_zero(-w);
        at.below = w < 1e-5 ? w * (1 - 0.5 * w) : 1 - at.above;
        at.density = w * at.above;
        at.slope = 1 - w;
        at.bend = w;
    }
    return at;
}

PORTABLE double aft_z(float time, float margin, double scale) {
    double z = (portable_log(time) - margin) * (1 / scale);
    z = time > FLT_MAX ? AFT_FAR : z;
    return time > 0 ? z : -AFT_FAR;
}

PORTABLE double probability_between(noise low, noise high) {
    return low.above < 0.5 ? low.above - high.above : high.below - low.below;
}

/* The negative log-likelihood, which stops at a likelihood of 1e-12: for an exact time, at that
 * density of its logarithm, so that the unit of time doesn't matter. */
PORTABLE double aft_loss(aft_distribution kind, double scale, float margin, float lower,
                         float upper) {
    noise low = noise_at(kind, aft_z(lower, margin, scale));
    noise high = noise_at(kind, aft_z(upper, margin, scale));
    double exact = double_at_least(low.density / scale, 1e-12) / lower;
    double between = double_at_least(probability_between(low, high), 1e-12);
    return -portable_log(lower == upper ? exact : between);
}

/* An interval too far out to have a probability counts as an exact time at its nearer end. Far from
 * the interval, the loss is a straight line, or is made one where it is too steep. The hessian then
 * keeps a step from going much beyond the interval. */
PORTABLE gradient aft_gradient(aft_distribution kind, double scale, float margin, float lower,
                               float upper) {
    const double limit = 15, inverse = 1 / scale;
    double z_low = aft_z(lower, margin, scale), z_high = aft_z(upper, margin, scale);
    noise low = noise_at(kind, z_low), high = noise_at(kind, z_high);
    double mass = probability_between(low, high), per_mass = 1 / double_at_least(mass, 1e-200);
    double g = (high.density - low.density) * per_mass;
    double h = g * g - (high.density * high.slope - low.density * low.slope) * per_mass;
    double near_slope = z_low > 0 ? low.slope : high.slope;
    double near_bend = z_low > 0 ? low.bend : high.bend;
    g = mass > 1e-200 ? g : near_slope;
    h = mass > 1e-200 ? h : near_bend;
    h = fabs(g) > limit ? 0 : h;
    g = double_at_most(double_at_least(g, -limit), limit);
    const double distance = double_at_least(double_at_least(z_low, -z_high), 0);
    h = double_at_least(h, fabs(g) / (distance + 2)) * inverse * inverse;
    return gradient_of((float)(g * inverse), at_least((float)h, LEAST_HESSIAN));
}

#endif
