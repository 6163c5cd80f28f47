//! Pointers that are known only at run time.

use opwright::run::{Buffer, Device, Kernel, Options};

use super::run;

#[test]
#[ignore = "needs clang"]
fn a_chosen_pointer_keeps_the_bounds_of_its_buffer() {
    let (context, text) = (opwright::pipeline::context(), include_str!("../../run/cpu/variable_pointers.mlir"));
    let module = opwright::text::parse(&context, "kernel", text, Default::default()).unwrap();
    let binary = opwright::target::spirv::serialize(&context, &module).unwrap();
    let buffers = vec![
        Buffer::from_slice(&[10, 11, 12, 13, 14, 15]),
        Buffer::from_slice(&[20, 21, 22]),
        Buffer::from_slice(&[-1; 6]),
    ];
    let (buffers, report) = run(&binary, &Options::new(), Device::Cpu, 1, buffers);
    assert_eq!(buffers[2].as_slice::<i32>(), [11, 22, 13, 0, 15, 0]);
    let strays: Vec<_> =
        report.stray_accesses.iter().map(|stray| stray.binding.as_ref().map(|binding| binding.binding)).collect();
    assert_eq!(strays, [Some(1)]);
}

#[test]
#[ignore = "needs clang"]
fn physical_pointers_are_followed_only_when_allowed() {
    let binary = include_bytes!("../../run/cpu/linked_list.spv");
    assert!(Kernel::new(binary, &Options::new()).unwrap_err().to_string().contains("--allow-physical-pointers"));

    let address = |node: &[u64; 2]| std::ptr::from_ref(node).expose_provenance() as u64;
    let last = [0, 100];
    let middle = [address(&last), 20];
    let first = [address(&middle), 3];
    let starts = [address(&first), 0, address(&last), address(&middle), address(&first)];
    // SAFETY: the kernel only reads the nodes, which outlive the run, and stops at a null pointer.
    let options = unsafe { Options::new().allow_physical_pointers() };
    let (buffers, _) = run(binary, &options, Device::Cpu, 1, vec![Buffer::from_slice(&starts), Buffer::zeroed(40)]);
    assert_eq!(buffers[1].as_slice::<u64>(), [126, 0, 100, 120, 123]);
}

#[test]
fn a_module_that_calls_itself_logical_needs_the_same_permission() {
    let mut words: Vec<u32> =
        include_bytes!("../../run/cpu/linked_list.spv").chunks(4).map(bytemuck::pod_read_unaligned).collect();
    let memory_model = words.iter().position(|&word| word == 3 << 16 | 14).unwrap();
    words[memory_model + 1] = 0;
    let refusal = Kernel::new(bytemuck::cast_slice(&words), &Options::new()).unwrap_err().to_string();
    assert!(refusal.contains("hysical"), "{refusal}");
}
