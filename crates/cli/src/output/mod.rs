//! The files that options name. A regular file keeps its old contents until the new ones are
//! committed. Devices and pipes are written as the command goes.

mod staged;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use same_file::Handle;
use serde::Serialize;

pub(crate) use self::staged::StagedFile;
use self::staged::StagedWriter;
use crate::failure::Failure;

/// The next contents of a file, or a device, a pipe or standard output.
pub(crate) struct Output {
    /// What to call it in a message.
    pub(crate) name: String,
    pub(crate) writer: Box<dyn Write + Send>,
    pub(crate) is_stdout: bool,
    /// What `writer` fills, if this is a regular file.
    pub(crate) staged: Option<Arc<StagedFile>>,
}

impl Output {
    /// Lets `write` write the rest, and then commits it all.
    pub(crate) fn finish_with(
        mut self,
        write: impl FnOnce(&mut Box<dyn Write + Send>) -> io::Result<()>,
    ) -> Result<(), Failure> {
        let written = write(&mut self.writer).and_then(|()| self.writer.flush());
        written.map_err(|cause| Failure::writing(&self.name, cause))?;
        self.commit()
    }

    /// Replaces the file, if this is one, with what has been written.
    pub(crate) fn commit(self) -> Result<(), Failure> {
        self.staged.map_or(Ok(()), |staged| staged.commit())
    }

    /// Writes `value` as one line of JSON, at once.
    pub(crate) fn write_json_line(&mut self, value: &impl Serialize) -> Result<(), Failure> {
        let text = serde_json::to_string(value).expect("every key is a string") + "\n";
        let written = self.writer.write_all(text.as_bytes()).and_then(|()| self.writer.flush());
        written.map_err(|cause| Failure::writing(&self.name, cause))
    }
}

/// Opens the path, if any, of each option. It fails if one is bad, or is one of the command's
/// `inputs`. Either way, every file is left as it was.
pub(crate) fn open_all<const N: usize>(
    inputs: &[&Path],
    options: [(&'static str, Option<&Path>); N],
) -> Result<[Option<Output>; N], Failure> {
    let mut claims = [const { None::<Claim> }; N];
    // Opening a named pipe waits for a reader. A Ctrl-C in that time must find nothing created yet.
    let mut options = Vec::from_iter(options.into_iter().enumerate());
    options.sort_by_cached_key(|(_, (_, path))| !path.is_some_and(Path::exists));
    for (index, (option, path)) in options {
        let Some(path) = path else { continue };
        let claim = Claim::new(option, path)?;
        if claim.overwrites_input(inputs) {
            return Err(Failure::Usage {
                problem: format!("{option} would overwrite {}, which is an input", claim.name),
                tip: format!("give {option} a file of its own"),
            });
        }
        let rival = claims.iter().flatten().find(|earlier| earlier.target == claim.target);
        let rival = rival.map(|earlier| earlier.option);
        if let Some(rival) = rival.or(claim.overwrites_stderr().then_some("standard error")) {
            return Err(Failure::Usage {
                problem: format!("{rival} and {option} would both write to {}", claim.name),
                tip: "give each a file of its own".to_owned(),
            });
        }
        claims[index] = Some(claim);
    }
    let mut outputs = [const { None }; N];
    for (output, claim) in outputs.iter_mut().zip(claims) {
        *output = claim
            .map(|it| it.output().map_err(|cause| Failure::writing(&it.name, cause)))
            .transpose()?;
    }
    Ok(outputs)
}

/// An output that is open, with its contents untouched.
struct Claim {
    option: &'static str,
    name: String,
    path: PathBuf,
    target: Target,
    /// The empty file that the claim created, to prove the path good and tell it from the others. It
    /// is removed again when the claim is dropped.
    created: Option<PathBuf>,
}

/// Equal for two paths to one file.
#[derive(PartialEq)]
enum Target {
    Stdout,
    File(Handle),
}

impl Claim {
    fn new(option: &'static str, path: &Path) -> Result<Claim, Failure> {
        if path == Path::new("-") {
            let name = "standard output".to_owned();
            return Ok(Claim {
                option,
                name,
                path: path.to_owned(),
                target: Target::Stdout,
                created: None,
            });
        }
        let name = format!("'{}'", path.display());
        let existed = path.exists();
        let file = File::options().write(true).create(true).truncate(false).open(path);
        let handle =
            file.and_then(Handle::from_file).map_err(|cause| Failure::writing(&name, cause))?;
        let is_stdout = Handle::stdout().is_ok_and(|stdout| stdout == handle);
        let target = if is_stdout { Target::Stdout } else { Target::File(handle) };
        // Through a dangling link, what was created is the link's target.
        let created = if existed { None } else { path.canonicalize().ok() };
        Ok(Claim { option, name, path: path.to_owned(), target, created })
    }

    /// Two writers take turns on a terminal or a pipe, but overwrite each other in a file.
    fn overwrites_stderr(&self) -> bool {
        let Target::File(handle) = &self.target else { return false };
        is_regular(handle.as_file()) && Handle::stderr().is_ok_and(|stderr| stderr == *handle)
    }

    fn overwrites_input(&self, inputs: &[&Path]) -> bool {
        let Target::File(handle) = &self.target else { return false };
        // Opening a named pipe again could block.
        let files = inputs.iter().filter(|path| path.is_file()).map(Handle::from_path);
        let mut inputs = files.chain([Handle::stdin()]).flatten();
        is_regular(handle.as_file()) && inputs.any(|input| input == *handle)
    }

    fn output(&self) -> io::Result<Output> {
        let (writer, staged): (Box<dyn Write + Send>, _) = match &self.target {
            Target::Stdout => (Box::new(io::stdout()), None),
            Target::File(handle) if is_regular(handle.as_file()) => {
                let original = handle.as_file().metadata()?;
                let staged = Arc::new(StagedFile::new(&self.name, &self.path, original)?);
                (Box::new(StagedWriter(Arc::clone(&staged))), Some(staged))
            }
            Target::File(handle) => (Box::new(handle.as_file().try_clone()?), None),
        };
        let is_stdout = self.target == Target::Stdout;
        Ok(Output { name: self.name.clone(), writer, is_stdout, staged })
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        if let Some(path) = &self.created {
            // At worst an empty file stays behind.
            let _ = fs::remove_file(path);
        }
    }
}

fn is_regular(file: &File) -> bool {
    file.metadata().is_ok_and(|metadata| metadata.is_file())
}
