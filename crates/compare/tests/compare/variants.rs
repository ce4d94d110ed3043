//! Reading variants and heap sizes.

use gclab_compare::{ByteSize, HeapSize, Variant};

#[test]
fn a_variant_without_a_label_is_labelled_by_its_text() {
    let variant: Variant = " immix:nursery=4M:workers=2 ".parse().unwrap();
    assert_eq!((&*variant.label, &*variant.collector), ("immix:nursery=4M:workers=2", "immix"));
    assert_eq!(variant.options().collect::<Vec<_>>(), [("nursery", "4M")]);
}

#[test]
fn a_variant_with_a_part_missing_is_refused() {
    for text in ["", ":a=b", "=immix", "label=", "immix:", "immix:nursery", "immix:nursery="] {
        assert!(text.parse::<Variant>().is_err(), "{text}");
    }
}

#[test]
fn a_heap_is_a_multiple_or_a_size() {
    assert_eq!("1.5x".parse(), Ok(HeapSize::Multiple(1.5)));
    assert_eq!(" 64M".parse(), Ok(HeapSize::Fixed(ByteSize::mib(64))));
    for text in ["x", "0x", "-2x", "NaNx", "infx", "1001x", "big"] {
        assert!(text.parse::<HeapSize>().is_err(), "{text}");
    }
}
