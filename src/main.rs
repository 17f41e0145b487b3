fn main() -> std::process::ExitCode {
    clscope::main()
}
