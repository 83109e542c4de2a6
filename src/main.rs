// WebAssembly has no system library whose results could differ.
#[cfg(not(target_family = "wasm"))]
mod maths;

fn main() -> std::process::ExitCode {
    std::panic::set_hook(Box::new(|panic| {
        eprintln!("error: {panic}\nthis is a bug in smidge; please report it");
        std::process::exit(2);
    }));
    smidge::run(std::env::args_os())
}
