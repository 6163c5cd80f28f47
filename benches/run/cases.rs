//! The dispatch of each shader in `shaders/`. The last buffer is the result.

use opwright::run::{Buffer, Dispatch, Slot};

pub struct Case {
    pub name: &'static str,
    /// Whether the result is floats, which the devices may round differently.
    pub floats: bool,
    pub dispatch: fn() -> Dispatch,
}

const N: u32 = 1 << 22;

fn words(count: u32) -> impl Iterator<Item = u32> {
    (0..u64::from(count)).map(|index| (index.pow(2).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32)
}

/// Scattered over `0.0..1.0`.
fn floats(count: u32) -> Buffer {
    Buffer::from_slice(&words(count).map(|word| (word >> 8) as f32 / 16_777_216.0).collect::<Vec<_>>())
}

fn zeros(count: u32) -> Buffer {
    Buffer::zeroed(count as usize * 4)
}

fn dispatch<const BUFFERS: usize>([x, y]: [u32; 2], push: &[u32], buffers: [Buffer; BUFFERS]) -> Dispatch {
    let mut dispatch = Dispatch::new([x, y, 1]);
    dispatch.push_constants = push.iter().flat_map(|word| word.to_ne_bytes()).collect();
    dispatch.buffers.extend((0..).map(|binding| Slot::new(0, binding)).zip(buffers));
    dispatch
}

pub const CASES: [Case; 9] = [
    Case {
        name: "saxpy",
        floats: true,
        dispatch: || dispatch([N / 256, 1], &[N, 1.5f32.to_bits()], [floats(N), floats(N)]),
    },
    Case {
        name: "matmul",
        floats: true,
        dispatch: || dispatch([25, 25], &[390; 3], [floats(390 * 390), floats(390 * 390), zeros(390 * 390)]),
    },
    Case { name: "reduce", floats: true, dispatch: || dispatch([N / 1024, 1], &[N], [floats(N), zeros(N / 1024)]) },
    Case { name: "softmax", floats: true, dispatch: || dispatch([N / 1024, 1], &[1024], [floats(N), zeros(N)]) },
    Case {
        name: "stencil",
        floats: true,
        dispatch: || {
            let [centre, side, corner] = [0.4, 0.1, 0.05].map(f32::to_bits);
            dispatch([128, 128], &[2048, 2048, centre, side, corner], [floats(N), zeros(N)])
        },
    },
    Case {
        name: "histogram",
        floats: false,
        dispatch: || dispatch([256, 1], &[N], [Buffer::from_slice(&Vec::from_iter(words(N))), zeros(256)]),
    },
    Case {
        name: "mandelbrot",
        floats: false,
        dispatch: || dispatch([128, 128], &[-8192, -6144, 12, 1024, 256].map(i32::cast_unsigned), [zeros(1 << 20)]),
    },
    Case { name: "waves", floats: true, dispatch: || dispatch([N / 256, 1], &[], [floats(N), zeros(N)]) },
    Case {
        name: "search",
        floats: false,
        dispatch: || {
            let sorted: Vec<f32> = (0..=u16::MAX).map(|index| f32::from(index) / 65_536.0).collect();
            dispatch([N / 1024, 1], &[], [floats(N / 4), Buffer::from_slice(&sorted), zeros(N / 4)])
        },
    },
];
