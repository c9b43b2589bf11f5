//! Kahan-Babuska summation, which `sum` uses for Floats.

/// What rounding takes from `total + term`, and is added back at the end.
#[inline]
pub fn get_rounding_error(total: f64, term: f64) -> f64 {
    let (larger, smaller) = if total.abs() >= term.abs() { (total, term) } else { (term, total) };
    (larger - (total + term)) + smaller
}
