//! The binary. All of clscope is in the library, where the fuzzers can reach it too.

fn main() -> std::process::ExitCode {
    clscope::main()
}
