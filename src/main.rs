fn main() -> std::process::ExitCode {
    smidge::run(std::env::args_os())
}
