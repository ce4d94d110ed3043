//! Tests of the script language, and of what the kit does with a collector's declarations.

mod declarations;
mod scripts;
