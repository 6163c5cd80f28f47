//! Why a kernel did not run.

use crate::target::spirv::BinaryError;
use crate::target::spirv::interface::Interface;

/// Why a kernel did not run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The binary is damaged.
    #[error(transparent)]
    Binary(#[from] BinaryError),
    /// The options or the dispatch do not fit the kernel.
    #[error("{message}\nthe module's interface:\n  {}", .interface.to_string().replace('\n', "\n  "))]
    Mismatch {
        /// What does not fit.
        message: String,
        /// What the module expects.
        interface: Box<Interface>,
    },
    /// The kernel or the dispatch is valid, but this device cannot run it.
    #[error("{0}")]
    Unsupported(String),
    /// An op of a kernel that came with its context is at fault. The text starts `FILE:LINE:COL: error:`.
    #[error("{0}")]
    Located(String),
    /// The kernel has run, and has faults. The buffers hold whatever it has left in them.
    #[error("{}", .findings.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))]
    #[non_exhaustive]
    Findings {
        /// At least one, in the order in which they happened.
        findings: Vec<super::Finding>,
        /// What the kernel has printed.
        printed: String,
    },
    /// The device is missing or failed.
    #[error("{0}")]
    Device(String),
}

impl Error {
    pub(super) fn located(diagnostic: &crate::ir::Diagnostic, context: &crate::ir::Context) -> Self {
        Self::Located(context.render(diagnostic).trim_end().to_owned())
    }

    pub(super) fn mismatch(interface: &Interface, message: impl Into<String>) -> Self {
        Self::Mismatch { message: message.into(), interface: Box::new(interface.clone()) }
    }
}
