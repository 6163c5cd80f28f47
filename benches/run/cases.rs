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

/// Blocks of `bytes` bytes of weights, with an f16 of 1/128 at the byte `scale`.
fn blocks(count: u32, bytes: u32, scale: u32) -> Buffer {
    let half = |(word, at): (u32, u32)| if at % (bytes / 2) == scale / 2 { 0x2000 } else { (word >> 16) as u16 };
    Buffer::from_slice(&words(count * bytes / 2).zip(0..).map(half).collect::<Vec<_>>())
}

/// Each is one of `choices`.
fn picks<T: bytemuck::Pod>(count: u32, choices: &[T]) -> Buffer {
    Buffer::from_slice(&words(count).map(|word| choices[(word >> 16) as usize % choices.len()]).collect::<Vec<_>>())
}

/// Small integers, as f16 and as f32. Sums of their products are exact, whether or not a device fuses them.
const HALVES: [u16; 5] = [0xc000, 0xbc00, 0, 0x3c00, 0x4000];
const WHOLES: [f32; 5] = [-2.0, -1.0, 0.0, 1.0, 2.0];

fn zeros(count: u32) -> Buffer {
    Buffer::zeroed(count as usize * 4)
}

fn dispatch<const BUFFERS: usize>([x, y]: [u32; 2], push: &[u32], buffers: [Buffer; BUFFERS]) -> Dispatch {
    let mut dispatch = Dispatch::new([x, y, 1]);
    dispatch.push_constants = push.iter().flat_map(|word| word.to_ne_bytes()).collect();
    dispatch.buffers.extend((0..).map(|binding| Slot::new(0, binding)).zip(buffers));
    dispatch
}

pub const CASES: [Case; 20] = [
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
    Case { name: "arcs", floats: true, dispatch: || dispatch([512, 1], &[], [floats(1 << 16), zeros(1 << 15)]) },
    Case {
        name: "matvec_q4",
        floats: true,
        dispatch: || dispatch([2048, 1], &[4096, 0], [blocks(1 << 19, 18, 0), picks(4096, &WHOLES), zeros(4096)]),
    },
    Case {
        name: "matvec_q6",
        floats: true,
        dispatch: || dispatch([4096, 1], &[4096], [blocks(1 << 16, 210, 208), picks(4096, &WHOLES), zeros(4096)]),
    },
    Case {
        name: "matvec_table",
        floats: true,
        dispatch: || dispatch([2048, 1], &[4096], [blocks(1 << 19, 18, 0), picks(4096, &WHOLES), zeros(4096)]),
    },
    Case {
        name: "matmul_f16",
        floats: true,
        dispatch: || {
            dispatch([8, 4], &[512, 250, 512], [picks(1 << 18, &HALVES), picks(250 << 9, &WHOLES), zeros(250 << 9)])
        },
    },
    Case {
        name: "matmul_q8",
        floats: true,
        dispatch: || {
            dispatch([8, 4], &[512, 250, 512], [blocks(1 << 13, 34, 0), picks(250 << 9, &WHOLES), zeros(250 << 9)])
        },
    },
    Case {
        name: "attention",
        floats: true,
        dispatch: || {
            let values = picks(1 << 16, &HALVES[2..]);
            dispatch([128, 1], &[1024, 64], [floats(1 << 15), picks(1 << 16, &HALVES), values, zeros(1 << 15)])
        },
    },
    Case {
        name: "norm",
        floats: true,
        dispatch: || dispatch([512, 1], &[4096, 4096], [floats(N / 2), floats(4096), zeros(N / 2)]),
    },
    Case {
        name: "broadcast",
        floats: true,
        dispatch: || {
            let shape = [N, 4096, 64, 4096, 1, 1, 1, 4096, 4096 * 64];
            dispatch([N / 256, 1], &shape, [floats(N), floats(4096), zeros(N)])
        },
    },
    Case {
        name: "convolution",
        floats: true,
        dispatch: || dispatch([1568, 1], &[802_816, 112, 112, 3], [floats(64 * 9), floats(802_816), zeros(802_816)]),
    },
    Case {
        name: "sort",
        floats: false,
        dispatch: || dispatch([1024, 1], &[250, 256], [floats(256_000), zeros(256_000)]),
    },
];
