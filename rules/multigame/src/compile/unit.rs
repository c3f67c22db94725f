//! The Cranelift module: its functions, and the tables that they read.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::mem::ManuallyDrop;

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, Signature};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_jit::{ArenaMemoryProvider, JITBuilder, JITModule};
use cranelift_module::{FuncId, Module, default_libcall_names};
use plywood_diagnostic::Span;

use super::findings::{CompileError, SlowReason};
use super::graph::{Graph, Node, NodeId};
use super::native::OwnedModule;
use crate::layout::Layout;
use crate::rules::Rules;

/// Address space for all the code, in one piece: a call reaches only 2 GiB, and a table could lie between two pieces.
const CODE_BYTES: usize = 64 << 20;

pub struct Unit<'u> {
    pub(super) rules: &'u Rules,
    pub(super) layout: &'u Layout,
    pub(super) graph: &'u Graph,
    pub(super) module: OwnedModule,
    pub(super) signature: Signature,
    /// The instructions in the functions that are defined so far.
    pub(super) instructions: usize,
    arrivals: Vec<u32>,
    pub(super) backtracking: HashMap<NodeId, FuncId>,
    pub(super) undefined: Vec<NodeId>,
    pub(super) tables: HashSet<Box<[u64]>>,
    /// The statements that became loops.
    pub loops: BTreeSet<(Span, SlowReason)>,
    /// For each call site in use, the addresses of the functions to return to. They are filled in last.
    pub(super) returns: HashMap<usize, Box<[u64]>>,
}

pub(super) fn backend_error(error: impl std::fmt::Debug) -> CompileError {
    CompileError::Backend(format!("{error:?}"))
}

impl<'u> Unit<'u> {
    pub fn new(rules: &'u Rules, layout: &'u Layout, graph: &'u Graph) -> Result<Self, CompileError> {
        let mut flags = settings::builder();
        let choices = [
            ("opt_level", "speed"),
            ("is_pic", "false"),
            ("enable_probestack", "true"),
            ("probestack_strategy", "inline"),
            ("enable_verifier", if cfg!(any(test, debug_assertions)) { "true" } else { "false" }),
        ];
        for (name, value) in choices {
            flags.set(name, value).map_err(backend_error)?;
        }
        let processor = cranelift_native::builder().map_err(backend_error)?;
        let isa = processor.finish(settings::Flags::new(flags)).map_err(backend_error)?;
        if isa.pointer_type() != I64 {
            return Err(CompileError::Backend("a 64-bit processor is needed".to_owned()));
        }
        let mut builder = JITBuilder::with_isa(isa, default_libcall_names());
        builder.memory_provider(Box::new(ArenaMemoryProvider::new_with_size(CODE_BYTES).map_err(backend_error)?));
        let module = OwnedModule { jit: ManuallyDrop::new(JITModule::new(builder)) };
        let mut signature = module.jit.make_signature();
        signature.params = vec![AbiParam::new(I64); 4];
        signature.returns = vec![AbiParam::new(I64)];
        let mut arrivals = vec![0; graph.nodes.len()];
        for node in (0..graph.nodes.len()).map(NodeId) {
            graph.successors(node).into_iter().for_each(|next| arrivals[next.0] += 1);
            if let Node::Probe { body, .. } | Node::Call { body, .. } = graph.node(node) {
                arrivals[body.0] += 1;
            }
        }
        let (backtracking, undefined, tables, loops, returns) = Default::default();
        Ok(Self {
            rules,
            layout,
            graph,
            module,
            signature,
            instructions: 0,
            arrivals,
            backtracking,
            undefined,
            tables,
            loops,
            returns,
        })
    }

    /// Whether backtracking reaches the node from more than one place. Every loop has such a node.
    pub fn is_meeting_point(&self, node: NodeId) -> bool {
        self.arrivals[node.0] > 1 || self.backtracking.contains_key(&node)
    }

    /// Keeps a table for as long as the code, at an address that does not change.
    pub fn keep(&mut self, table: Vec<u64>) -> &[u64] {
        if !self.tables.contains(&table[..]) {
            self.tables.insert(table.clone().into());
        }
        self.tables.get(&table[..]).expect("it was just added")
    }

    /// The address of a call site's table of returns.
    pub fn returns_table(&mut self, site: usize) -> u64 {
        for node in self.graph.call_sites[site] {
            self.backtracking_function(node);
        }
        self.returns.entry(site).or_insert_with(|| [0; 16].into()).as_ptr() as u64
    }

    pub(super) fn declare(&mut self) -> FuncId {
        self.module.jit.declare_anonymous_function(&self.signature).expect("an anonymous function clashes with nothing")
    }

    /// The function that backtracks from a node. It is defined later.
    pub fn backtracking_function(&mut self, node: NodeId) -> FuncId {
        if !self.backtracking.contains_key(&node) {
            let id = self.declare();
            self.backtracking.insert(node, id);
            self.undefined.push(node);
        }
        self.backtracking[&node]
    }
}
