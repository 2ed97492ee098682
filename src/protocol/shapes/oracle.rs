//! Compares the shapes with the official schemas.
