//! The Cranelift module: its functions, and the tables that they read.

use std::collections::{BTreeSet, HashMap, HashSet};

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, AbiParam, FuncRef, Signature};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{ArenaMemoryProvider, JITBuilder, JITModule};
use cranelift_module::{FuncId, Module, default_libcall_names};

use super::CompileError;
use super::code::{Code, Word};
use super::findings::Slowness;
use super::function::{Function, Upkeep};
use super::graph::{Graph, Node, NodeId};
use super::native::OwnedModule;
use crate::layout::Layout;
use crate::rules::Rules;
use plywood_diagnostic::Span;

/// Cranelift takes a few seconds over this many instructions.
const MOST_INSTRUCTIONS: usize = 300_000;
/// Address space for that much code, in one piece: a call reaches only 2 GiB, and a table could lie between two pieces.
const CODE_BYTES: usize = 64 << 20;

/// Machine code, and the memory that it reads.
pub struct Linked {
    pub module: OwnedModule,
    _tables: Vec<Box<[u64]>>,
}

pub struct Unit<'u> {
    rules: &'u Rules,
    layout: &'u Layout,
    graph: &'u Graph,
    module: OwnedModule,
    signature: Signature,
    instructions: usize,
    arrivals: Vec<u32>,
    backtracking: HashMap<NodeId, FuncId>,
    undefined: Vec<NodeId>,
    tables: HashSet<Box<[u64]>>,
    /// The statements that became loops.
    pub loops: BTreeSet<(Span, Slowness)>,
    /// For each call site in use, the addresses of the functions to return to. They are filled in last.
    returns: HashMap<usize, Box<[u64]>>,
}

fn backend_error(error: impl std::fmt::Debug) -> CompileError {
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
        ];
        let verify = ("enable_verifier", if cfg!(any(test, debug_assertions)) { "true" } else { "false" });
        for (name, value) in choices.into_iter().chain([verify]) {
            flags.set(name, value).map_err(backend_error)?;
        }
        let isa = cranelift_native::builder()
            .map_err(backend_error)?
            .finish(settings::Flags::new(flags))
            .map_err(backend_error)?;
        if isa.pointer_type() != I64 {
            return Err(CompileError::Backend("a 64-bit processor is needed".to_owned()));
        }
        let mut builder = JITBuilder::with_isa(isa, default_libcall_names());
        builder.memory_provider(Box::new(ArenaMemoryProvider::new_with_size(CODE_BYTES).map_err(backend_error)?));
        let module = OwnedModule::new(JITModule::new(builder));
        let mut signature = module.make_signature();
        signature.params = vec![AbiParam::new(I64); 4];
        signature.returns = vec![AbiParam::new(I64)];
        let mut arrivals = vec![0; graph.nodes.len()];
        for node in (0..graph.nodes.len()).map(NodeId) {
            let body = if let Node::Probe { body, .. } | Node::Call { body, .. } = graph.node(node) {
                Some(*body)
            } else {
                None
            };
            graph.successors(node).into_iter().chain(body).for_each(|next| arrivals[next.0] += 1);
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

    pub fn is_too_large(&self, unfinished: &ir::Function) -> bool {
        self.instructions + unfinished.dfg.num_insts() > MOST_INSTRUCTIONS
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

    /// Lets `caller` call a function.
    pub fn reference(&mut self, function: FuncId, caller: &mut ir::Function) -> FuncRef {
        self.module.declare_func_in_func(function, caller)
    }

    /// The instructions in the functions that are defined so far.
    pub fn instructions(&self) -> usize {
        self.instructions
    }

    /// The address of a call site's table of returns.
    pub fn returns_table(&mut self, site: usize) -> u64 {
        for node in self.graph.call_sites[site] {
            self.backtracking_function(node);
        }
        self.returns.entry(site).or_insert_with(|| [0; 16].into()).as_ptr() as u64
    }

    /// Compiles a function. `body` gets the three parameters after the context.
    pub fn define(
        &mut self,
        upkeep: Upkeep,
        body: impl FnOnce(&mut Function<'_, 'u>, [Word; 3]),
    ) -> Result<FuncId, CompileError> {
        let id = self.declare();
        self.define_as(id, upkeep, body).map(|()| id)
    }

    /// Compiles the backtracking functions that have been asked for.
    pub fn define_backtracking(&mut self) -> Result<(), CompileError> {
        while let Some(node) = self.undefined.pop() {
            let id = self.backtracking[&node];
            self.define_as(id, Upkeep::Signature, |f, [registers, frame, _]| {
                f.backtracking_function(node, registers, frame)
            })?;
        }
        Ok(())
    }

    /// Makes everything executable.
    pub fn link(mut self) -> Result<Linked, CompileError> {
        self.define_backtracking()?;
        self.module.finalize_definitions().map_err(backend_error)?;
        for (&site, table) in &mut self.returns {
            for (address, node) in table.iter_mut().zip(self.graph.call_sites[site]) {
                *address = self.module.get_finalized_function(self.backtracking[&node]) as u64;
            }
        }
        Ok(Linked { module: self.module, _tables: self.tables.into_iter().chain(self.returns.into_values()).collect() })
    }

    fn declare(&mut self) -> FuncId {
        self.module.declare_anonymous_function(&self.signature).expect("an anonymous function clashes with nothing")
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

    fn define_as(
        &mut self,
        id: FuncId,
        upkeep: Upkeep,
        body: impl FnOnce(&mut Function<'_, 'u>, [Word; 3]),
    ) -> Result<(), CompileError> {
        let mut compilation = self.module.make_context();
        compilation.func.signature = self.signature.clone();
        let target = self.module.target_config();
        let mut scratch = FunctionBuilderContext::new();
        let mut builder = FunctionBuilder::new(&mut compilation.func, &mut scratch);
        let entry = builder.create_block();
        builder.append_block_params_for_function_params(entry);
        builder.switch_to_block(entry);
        let [context, parameters @ ..] = [0, 1, 2, 3].map(|index| Word::any(builder.block_params(entry)[index]));
        let (rules, layout, graph) = (self.rules, self.layout, self.graph);
        let mut function = Function {
            code: Code::new(builder),
            unit: self,
            rules,
            layout,
            graph,
            context,
            upkeep,
            mobility: Word::ZERO,
        };
        body(&mut function, parameters);
        if function.is_too_large() {
            return Err(CompileError::TooLarge);
        }
        let mut builder = function.code.builder;
        builder.seal_all_blocks();
        builder.finalize(target);
        self.instructions += compilation.func.dfg.num_insts();
        self.module.define_function(id, &mut compilation).map_err(backend_error)
    }
}
