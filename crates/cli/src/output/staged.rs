//! Replacing a file only once its new contents are complete.

use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::failure::Failure;

/// The next contents of a regular file. Until they are committed they are in a file with no name,
/// so a process that ends in any way leaves the old contents, and nothing beside them.
pub(crate) struct StagedFile {
    /// What to call the file in a message.
    name: String,
    /// Where the contents go. A symbolic link has been followed, so that it stays a link.
    path: PathBuf,
    /// The owner and the permissions that the new file must have.
    original: Metadata,
    contents: File,
    /// Whether `contents` is in the directory of `path`. If not, it is copied into the old file.
    is_beside: bool,
    /// Whether a write has failed, so that the contents have a gap.
    is_damaged: AtomicBool,
}

impl StagedFile {
    /// Prepares to replace the file at `path`, which exists and has the metadata `original`.
    pub(super) fn new(name: &str, path: &Path, original: Metadata) -> io::Result<StagedFile> {
        let real_path = path.canonicalize().ok().filter(|_| !gclab_os::is_descriptor_path(path));
        let beside = match real_path.as_deref().map(|it| tempfile::tempfile_in(directory_of(it))) {
            Some(Err(cause)) if forbids_replacing(&cause) => None,
            beside => beside.transpose()?,
        };
        Ok(StagedFile {
            name: name.to_owned(),
            path: real_path.unwrap_or_else(|| path.to_owned()),
            original,
            is_beside: beside.is_some(),
            contents: beside.map_or_else(tempfile::tempfile, Ok)?,
            is_damaged: AtomicBool::new(false),
        })
    }

    /// Puts what has been written in the file's place. Nothing may be written afterwards.
    pub(crate) fn commit(&self) -> Result<(), Failure> {
        let committed = if self.is_damaged.load(Relaxed) {
            Err(io::Error::other("an earlier write failed"))
        } else if self.is_beside {
            self.rename()
                .or_else(|it| if forbids_replacing(&it) { self.overwrite() } else { Err(it) })
        } else {
            self.overwrite()
        };
        committed.map_err(|cause| Failure::writing(&self.name, cause))
    }

    fn rename(&self) -> io::Result<()> {
        let (mut names, directory) = (tempfile::Builder::new(), directory_of(&self.path));
        names.prefix(".gclab-");
        // Without this, a power cut could keep the rename and lose both the old and the new data.
        // It is slow, so it comes before the file has a name that a kill would leave behind.
        let sync = |file: &File| if self.original.len() > 0 { file.sync_data() } else { Ok(()) };
        sync(&self.contents)?;
        let link = |path: &Path| {
            gclab_os::copy_file_access(&self.original, &self.contents)?;
            gclab_os::link_unnamed_file(&self.contents, path)
        };
        // The temporary name is removed again if a later step fails.
        let temporary = match names.make_in(directory, link) {
            Ok(linked) => linked.into_temp_path(),
            Err(_) => {
                let (mut copy, temporary) = names.tempfile_in(directory)?.into_parts();
                gclab_os::copy_file_access(&self.original, &copy)?;
                self.copy_to(&mut copy)?;
                sync(&copy)?;
                temporary
            }
        };
        Ok(temporary.persist(&self.path)?)
    }

    fn overwrite(&self) -> io::Result<()> {
        self.copy_to(&mut File::create(&self.path)?)
    }

    fn copy_to(&self, file: &mut File) -> io::Result<()> {
        let mut contents = &self.contents;
        contents.rewind()?;
        io::copy(&mut contents, file).map(drop)
    }
}

/// Writes to a [`StagedFile`], which another owner commits.
pub(super) struct StagedWriter(pub(super) Arc<StagedFile>);

impl Write for StagedWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        (&self.0.contents).write(bytes).inspect_err(|cause| {
            self.0.is_damaged.fetch_or(cause.kind() != ErrorKind::Interrupted, Relaxed);
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn directory_of(real_path: &Path) -> &Path {
    real_path.parent().expect("the absolute path of a file has a directory")
}

/// Whether the file can only be written in place. That is so if its directory is not writable, or
/// is sticky and the file is another user's, or if the file is a mount point, as in a container.
fn forbids_replacing(error: &io::Error) -> bool {
    use ErrorKind::{PermissionDenied, ReadOnlyFilesystem, ResourceBusy};
    matches!(error.kind(), PermissionDenied | ReadOnlyFilesystem | ResourceBusy)
}
