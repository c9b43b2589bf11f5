//! Arithmetic that has no instruction. The functions of C's library are the ones that CRuby calls.

use tancho_cruby::ruby_float_mod;

#[expect(unsafe_code, reason = "these take and return only numbers")]
unsafe extern "C" {
    pub safe fn atan(slope: f64) -> f64;
    pub safe fn atan2(y: f64, x: f64) -> f64;
    pub safe fn cos(angle: f64) -> f64;
    pub safe fn exp(power: f64) -> f64;
    pub safe fn hypot(x: f64, y: f64) -> f64;
    pub safe fn log(number: f64) -> f64;
    pub safe fn log10(number: f64) -> f64;
    pub safe fn log2(number: f64) -> f64;
    pub safe fn pow(base: f64, exponent: f64) -> f64;
    pub safe fn sin(angle: f64) -> f64;
    pub safe fn tan(angle: f64) -> f64;
    pub safe fn tanh(number: f64) -> f64;
}

pub extern "C" fn float_mod(dividend: f64, divisor: f64) -> f64 {
    ruby_float_mod(dividend, divisor)
}

pub extern "C" fn product_modulo(left: i64, right: i64, modulus: i64) -> i64 {
    match left.checked_mul(right) {
        Some(product) => product.rem_euclid(modulus),
        None => (i128::from(left) * i128::from(right)).rem_euclid(modulus.into()) as i64,
    }
}
