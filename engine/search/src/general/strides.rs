//! How much deeper the next iteration goes.

/// Where transpositions keep a tree from growing, an iteration for every ply would repeat the same work many times.
pub(crate) struct Strides {
    stride: u32,
    nodes: u64,
}

impl Strides {
    pub fn new() -> Self {
        Self { stride: 1, nodes: 0 }
    }

    pub fn stride(&self) -> u32 {
        self.stride
    }

    /// Takes in the size of an iteration.
    pub fn observe(&mut self, nodes: u64) {
        self.stride = if nodes / 2 < self.nodes { self.stride + 1 } else { self.stride.div_ceil(2) };
        self.nodes = nodes;
    }
}
