//! Texts, vectors and maps, against the standard library's as models.

mod growth;
mod maps;
mod races;
mod sample;
mod text;
mod vector;
mod weak_map;
