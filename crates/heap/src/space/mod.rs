//! Ways of handing out memory, for collectors to compose.

mod bump;
mod free_lists;
mod full_blocks;
mod holes;

pub use bump::{BumpSpace, CopyBuffer};
pub use free_lists::FreeLists;
pub use full_blocks::FullBlocks;
pub use holes::Holes;
