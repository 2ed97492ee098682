fn main() {
    // Embedded folders: Cargo would not notice a file added to them.
    println!("cargo::rerun-if-changed=suites");
    println!("cargo::rerun-if-changed=src/reference/faults");
}
