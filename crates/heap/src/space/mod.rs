//! Ways of handing out memory, for collectors to compose.

mod bump;
mod free_lists;

pub use bump::{BumpSpace, CopyBuffer};
pub use free_lists::FreeLists;
