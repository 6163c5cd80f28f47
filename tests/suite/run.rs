//! Reflection and the running API, on the kernels in `tests/run`.

use opwright::run::{Buffer, Dispatch, Error, Kernel, Options, Slot};
use opwright::target::spirv::interface::Interface;

pub const RESOURCES: &[u8] = include_bytes!("../run/resources.spv");

pub fn resources_dispatch() -> Dispatch {
    let mut dispatch = Dispatch::new([1, 1, 1]);
    let matrices: Vec<f32> = (0..22u8).map(f32::from).collect();
    dispatch.buffers.extend([
        (Slot::new(0, 0), Buffer::zeroed(12)),
        (Slot::new(0, 3), Buffer::from_slice(&[100f32])),
        (Slot { index: 1, ..Slot::new(0, 3) }, Buffer::from_slice(&[200f32])),
        (Slot::new(2, 1), Buffer::from_slice(&matrices)),
    ]);
    dispatch
}

#[test]
fn the_interface_lists_what_the_entry_point_uses() {
    let interface = Interface::reflect(RESOURCES).unwrap();
    let expected = r#"SPIR-V 1.3, capabilities: Shader
entry point "main" (GLCompute), workgroup size 2,3,1
  binding 0:0 "Result": storage buffer, at least 12 bytes
  binding 0:3 "terms": storage buffer, array of 2, at least 4 bytes
  binding 2:1 "matrices": uniform buffer, at least 88 bytes
specialization constant 0: u32 = 2
specialization constant 1 "EXTRA": i32 = -1
specialization constant 2 "SCALE": f32 = 0.5
specialization constant 3 "NEGATE": bool = false"#;
    assert_eq!(interface.to_string(), expected);
    let json: String = interface.to_json().split_whitespace().collect();
    assert!(
        json.contains(r#"{"set":2,"binding":1,"kind":"uniform_buffer","count":1,"name":"matrices","min_size":88}"#)
    );
    assert!(json.contains(r#"{"id":2,"name":"SCALE","type":"f32","default":0.5}"#));
}

#[test]
fn specialization_changes_sizes() {
    let kernel = Kernel::new(RESOURCES, &Options::new().spec(0, 8).spec(1, 4)).unwrap();
    assert_eq!(kernel.entry_point().workgroup_size, Some([8, 3, 1]));
    assert_eq!(kernel.entry_point().bindings[0].min_size, 80);
}

#[test]
fn mismatches_show_the_interface() {
    let check = |error: Error, cause: &str| {
        let text = error.to_string();
        assert!(text.contains(cause) && text.contains("binding 2:1 \"matrices\""), "{text}");
    };
    for (options, cause) in [
        (Options::new().entry("mian"), "no entry point named \"mian\""),
        (Options::new().spec(9, 1), "no specialization constant 9"),
        (Options::new().spec(1, 1.5), "type i32, which cannot hold \"1.5\""),
        (Options::new().spec(1, -4), "does not evaluate to a positive integer"),
        (Options::new().spec(0, 0).spec(1, 1), "workgroup size 0,3,1 is empty"),
        (Options::new().subgroup_size(3), "power of two"),
    ] {
        check(Kernel::new(RESOURCES, &options).unwrap_err(), cause);
    }
    let kernel = Kernel::new(RESOURCES, &Options::new()).unwrap();
    resources_dispatch().check(&kernel).unwrap();
    for (index, size, cause) in [
        (1, None, "no buffer was given for binding 0:3.1"),
        (0, Some(0), "binding 0:3 has 0 bytes, but at least 4"),
        (2, Some(4), "no binding 0:3.2"),
    ] {
        let (mut dispatch, slot) = (resources_dispatch(), Slot { index, ..Slot::new(0, 3) });
        dispatch.buffers.remove(&slot);
        dispatch.buffers.extend(size.map(|size| (slot, Buffer::zeroed(size))));
        check(dispatch.check(&kernel).unwrap_err(), cause);
    }
}

#[test]
fn damaged_binaries_never_panic() {
    let binary = include_bytes!("../run/add.spv");
    for at in (0..binary.len()).step_by(4) {
        assert!(Kernel::new(&binary[..at], &Options::new()).is_err(), "cut at {at}");
        for word in [0, 1, 7, u32::MAX] {
            let mut damaged = binary.to_vec();
            damaged[at..at + 4].copy_from_slice(&word.to_le_bytes());
            if let Err(error) = Interface::reflect(&damaged) {
                assert!(error.word_offset() <= binary.len() / 4);
            }
        }
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn vulkan_binds_sets_arrays_and_specialization_constants() {
    let kernel = Kernel::new(RESOURCES, &Options::new().spec(2, 2.0).spec(3, true)).unwrap();
    let mut program = kernel.load(opwright::run::Device::Vulkan).unwrap();
    for _ in 0..2 {
        let mut dispatch = resources_dispatch();
        program.run(&mut dispatch).unwrap();
        assert_eq!(dispatch.buffers[&Slot::new(0, 0)].as_slice::<f32>(), [-642.0, -642.0, 0.0]);
    }
}

#[test]
#[ignore = "needs a Vulkan device"]
fn vulkan_refuses_what_is_beyond_the_device() {
    for (options, cause) in
        [(Options::new().subgroup_size(1024), "subgroup size"), (Options::new().spec(0, 1 << 20), "its limit is")]
    {
        let error = Kernel::new(RESOURCES, &options).unwrap().load(opwright::run::Device::Vulkan).unwrap_err();
        assert!(matches!(&error, Error::Unsupported(text) if text.contains(cause)), "{error}");
    }
}
