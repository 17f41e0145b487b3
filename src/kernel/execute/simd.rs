//! Lets a loop over a group's words use the processor's wide instructions.

/// Compiles a function twice: for any processor, and for those with AVX2, which has what loops over
/// 64-bit words need. Each call takes the one that fits. Both give the same results.
macro_rules! vectorised {
    ($($function:tt)*) => {
        #[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+fma+lzcnt+popcnt"))]
        $($function)*
    };
}

pub(super) use vectorised;
