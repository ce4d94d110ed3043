//! The Cargo profile that this program, and so gclab, was built with.

/// The profile with Cargo's default release settings, for which the targets are stated.
pub const DEPENDENT: &str = "dependent";

/// Cargo tells a program nothing of its profile, but names the program's directory after it.
pub fn name() -> String {
    let program = std::env::current_exe().unwrap_or_default();
    let directory = program.parent().and_then(|directory| directory.file_name());
    directory.unwrap_or_default().display().to_string()
}

/// A sentence that says how a build with the profile called `name` was optimised.
pub fn describe(name: &str) -> String {
    let settings = match name {
        DEPENDENT => "Cargo's default release settings, as in a crate that depends on gclab",
        "release" => {
            "fat LTO and one codegen unit, which a dependent crate and the Rust peers lack"
        }
        "debug" => "debug assertions, so the figures mean nothing",
        _ => return "Profile: unknown, since the program is not where Cargo put it.".into(),
    };
    format!("Profile: {name}, with {settings}.")
}
