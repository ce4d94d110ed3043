//! Ways of handing out memory, for collectors to compose.

mod block_set;
mod bump;
mod free_lists;
mod holes;
mod summaries;
mod survey;

pub use bump::{BumpSpace, CopyBuffer};
pub use free_lists::FreeLists;
pub use holes::Holes;
pub use survey::{Granularity, Survey};
