use gclab_timing::ByteSize;

#[test]
fn a_size_displays_in_the_largest_unit_that_it_fills() {
    let sizes = [0, 512, 1023, 1024, 10 << 10, (1 << 20) - 1, 43_306_189, 1 << 30, u64::MAX];
    assert_eq!(
        sizes.map(|bytes| ByteSize(bytes).to_string()),
        ["0 B", "512 B", "1023 B", "1 KiB", "10 KiB", "1 MiB", "41.3 MiB", "1 GiB", "16 EiB"]
    );
}

#[test]
fn a_size_pads_like_a_number() {
    let size = ByteSize::mib(192);
    assert_eq!(format!("{size:9}|{size:<9}|{size:.1}"), "  192 MiB|192 MiB  |192 MiB");
}

#[test]
fn the_compact_form_rounds_down() {
    let sizes = [0, 96, 1024, (1 << 20) - 1, 43_306_189, 4 << 30];
    assert_eq!(
        sizes.map(|bytes| ByteSize(bytes).compact()),
        ["0B", "96B", "1K", "1023K", "41M", "4096M"]
    );
}
