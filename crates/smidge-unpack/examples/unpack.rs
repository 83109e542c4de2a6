//! Writes the files of a finished zip, with the packing taken off, to a folder.
//!
//!     cargo run --example unpack -- ZIP FOLDER

use std::path::PathBuf;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [zip, folder] = &std::env::args_os().skip(1).map(PathBuf::from).collect::<Vec<_>>()[..] else {
        return Err("name a zip and a folder".into());
    };
    let unpacked = smidge_unpack::unpack(zip, &std::fs::read(zip)?, |_| true)?;
    unpacked.notes.iter().chain(&unpacked.warnings).for_each(|line| println!("{line}"));
    for (name, data) in unpacked.files {
        let path = folder.join(name);
        std::fs::create_dir_all(path.parent().unwrap_or(folder))?;
        std::fs::write(path, data)?;
    }
    Ok(())
}
