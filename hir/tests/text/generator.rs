//! Translates a random program to HIR text, naively: every variable is boxed, and is a parameter of every join.

use crate::program::*;
use tancho_hir::ir::{FrameKind, IntOp, Slot};

/// The variables before `ANY` are a frame's locals, and `ANY` is its operand stack.
const LOCAL_COUNT: u32 = ANY as u32;
const FIELDS: [&str; 2] = ["Embedded(0, @x)", "Embedded(1, @y)"];

pub fn generate_hir(program: &Program) -> String {
    let mut generator = Generator {
        frame_lines: vec![format!("frame0 = Root m locals={LOCAL_COUNT}")],
        lines: vec!["b0():".into(), "v0:object = Receiver".into()],
        variables: Vec::new(),
        frame: Frame { index: 0, depth: 0, env: 0, receiver: "v0".into(), suffix: String::new() },
        live_variables: program.live_variables,
        name_count: 0,
    };
    generator.initialize_variables();
    generator.emit_statements(&program.body);
    // Without this, the raw integer would be dead.
    let low_bits = generator.emit_int_op(IntOp::Shr, &generator.variables[RAW_INT].clone(), "#2");
    generator.variables[0] = generator.define("fixnum", format!("BoxInt {low_bits}"));
    generator.emit_with_state("MaybeExit".into());
    generator.lines.push(format!("Return {}", generator.variables[program.result]));
    [generator.frame_lines, generator.lines].concat().join("\n")
}

#[derive(Clone)]
struct Frame {
    index: usize,
    depth: u32,
    env: Slot,
    receiver: String,
    /// The end of each frame state: its specval and its callers.
    suffix: String,
}

struct Generator {
    frame_lines: Vec<String>,
    lines: Vec<String>,
    /// The current value of each variable.
    variables: Vec<String>,
    frame: Frame,
    live_variables: u8,
    name_count: usize,
}

impl Generator {
    fn create_name(&mut self, prefix: char) -> String {
        self.name_count += 1;
        format!("{prefix}{}", self.name_count)
    }

    fn define(&mut self, ty: &str, instruction: String) -> String {
        let name = self.create_name('v');
        self.lines.push(format!("{name}:{ty} = {instruction}"));
        name
    }

    fn initialize_variables(&mut self) {
        let [first, second] = [0, 1].map(|index| self.define("fixnum", format!("Argument({index})")));
        self.variables = [&first, &second, "0.5", "2.0", "v0", "v0", "nil", "nil", "#1"].map(String::from).into();
        self.emit_statements(&[Statement::NewArray([0, 1]), Statement::NewObject(5, [1, 2])]);
    }

    /// A frame state with a pc of its own.
    fn create_state(&mut self) -> String {
        self.name_count += 1;
        let get_value =
            |index: usize| if self.live_variables >> index & 1 == 1 { &self.variables[index] } else { "nil" };
        let locals = (0..ANY).map(get_value).collect::<Vec<_>>().join(", ");
        let Frame { index, receiver, suffix, .. } = &self.frame;
        format!("frame{index}@{} {receiver} [{locals}] [{}]{suffix}", self.name_count, get_value(ANY))
    }

    fn emit_with_state(&mut self, instruction: String) {
        let state = self.create_state();
        self.lines.push(format!("{instruction} {{{state}}}"));
    }

    fn emit_guard(&mut self, test: String) {
        let condition = self.define("#bool", test);
        self.emit_with_state(format!("Guard(Overflow) {condition}"));
    }

    fn emit_int(&mut self, operand: IntOperand) -> String {
        match operand {
            IntOperand::Constant(integer) => format!("#{integer}"),
            IntOperand::Variable(RAW_INT) => self.variables[RAW_INT].clone(),
            IntOperand::Variable(index) => self.define("#int", format!("UnboxInt {}", self.variables[index])),
        }
    }

    fn emit_float(&mut self, operand: FloatOperand) -> String {
        let instruction = match operand {
            FloatOperand::Constant(float) => return format!("#{float:?}"),
            FloatOperand::Variable(index) => format!("UnboxFloat {}", self.variables[index]),
            FloatOperand::Converted(integer) => format!("IntToFloat {}", self.emit_int(integer)),
        };
        self.define("#float", instruction)
    }

    fn emit_int_op(&mut self, op: IntOp, left: &str, right: &str) -> String {
        match op {
            IntOp::Div | IntOp::Mod => {
                self.emit_guard(format!("FitsFixnum {left}"));
                self.emit_guard(format!("FitsFixnum {right}"));
                let is_zero = self.define("#bool", format!("IntEqual {right}, #0"));
                self.emit_guard(format!("Not {is_zero}"));
            }
            IntOp::Shl | IntOp::Shr => self.emit_guard(format!("Within(0..63) {right}")),
            _ => {}
        }
        self.define("#int", format!("Int{op:?} {left}, {right}"))
    }

    /// Emits the operands of `condition`, and returns the instruction that tests them.
    fn emit_test(&mut self, condition: Condition) -> String {
        match condition {
            Condition::Int(op, left, right) => format!("Int{op:?} {}, {}", self.emit_int(left), self.emit_int(right)),
            Condition::Float(op, left, right) => {
                format!("Float{op:?} {}, {}", self.emit_float(left), self.emit_float(right))
            }
            Condition::Same(left, right) => format!("Same {}, {}", self.variables[left], self.variables[right]),
            Condition::Truthy => format!("Truthy {}", self.variables[ANY]),
        }
    }

    /// Returns the object that has `location`, and the text that follows `Load` or `Store` to address it.
    fn emit_address(&mut self, location: Location) -> (String, String) {
        match location {
            Location::Field(object, index) => {
                let object = self.variables[object].clone();
                (object.clone(), format!("({}) {object}", FIELDS[index]))
            }
            Location::Element(index) => {
                let (array, index) = (self.variables[ARRAY].clone(), self.emit_int(index));
                let length = self.define("#int[0..]", format!("ArrayLength {array}"));
                self.emit_guard(format!("IntBelow {index}, {length}"));
                let buffer = self.define("#int", format!("ArrayBuffer {array}"));
                (array, format!("Element {buffer}, {index}"))
            }
        }
    }

    /// Starts the block in which `test` holds, and returns the header of the other.
    fn emit_branch(&mut self, test: String) -> String {
        let (condition, then, otherwise) = (self.define("#bool", test), self.create_name('b'), self.create_name('b'));
        self.lines.extend([format!("Branch {condition}, {then}, {otherwise}"), format!("{then}():")]);
        format!("{otherwise}():")
    }

    fn emit_jump(&mut self, target: &str) {
        self.lines.push(format!("Jump {target}({})", self.variables.join(", ")));
    }

    fn start_join(&mut self, block: &str) {
        self.variables = (0..self.variables.len()).map(|_| self.create_name('v')).collect();
        let declare = |(index, name)| format!("{name}:{}", if index < RAW_INT { "any" } else { "#int" });
        let params: Vec<_> = self.variables.iter().enumerate().map(declare).collect();
        self.lines.push(format!("{block}({}):", params.join(", ")));
    }

    fn emit_if(&mut self, test: String, emit_then: impl FnOnce(&mut Self), otherwise: &[Statement]) {
        let (else_header, join, variables) = (self.emit_branch(test), self.create_name('b'), self.variables.clone());
        emit_then(self);
        self.emit_jump(&join);
        self.lines.push(else_header);
        self.variables = variables;
        self.emit_statements(otherwise);
        self.emit_jump(&join);
        self.start_join(&join);
    }

    fn emit_loop(&mut self, count: IntOperand, body: &[Statement]) {
        let count = self.emit_int(count);
        let (limit, header) = (self.emit_int_op(IntOp::And, &count, "#3"), self.create_name('b'));
        let counter = self.variables.len();
        self.variables.push("#0".into());
        self.emit_jump(&header);
        self.start_join(&header);
        self.emit_with_state("Poll".into());
        let exit_header = self.emit_branch(format!("IntLess {}, {limit}", self.variables[counter]));
        let variables = self.variables.clone();
        self.emit_statements(body);
        self.variables[counter] = self.emit_int_op(IntOp::Add, &self.variables[counter].clone(), "#1");
        self.emit_jump(&header);
        self.lines.push(exit_header);
        self.variables = variables[..counter].into();
    }

    fn emit_inlined(&mut self, body: &[Statement]) {
        let (caller, index) = (self.frame.clone(), self.frame_lines.len());
        let (depth, env) = (caller.depth + 1, FrameKind::Method.env_slot(caller.env + 2, LOCAL_COUNT));
        self.frame_lines.push(format!("frame{index} = Method m{index} depth={depth} env={env} locals={LOCAL_COUNT}"));
        let suffix = format!(" specval=#0 in {}", self.create_state());
        self.frame = Frame { index, depth, env, receiver: self.variables[4].clone(), suffix };
        self.emit_statements(body);
        self.lines.push(format!("LeaveFrame({depth}) in frame{index}"));
        self.frame = caller;
    }

    fn assign_if_type_matches(&mut self, variable: Variable, value: String) {
        if variable == ANY {
            return self.variables[ANY] = value;
        }
        let test = format!("HasKind({}) {value}", VARIABLE_TYPES[variable]);
        self.emit_if(test, |generator| generator.variables[variable] = value, &[]);
    }

    fn emit_statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            self.emit_statement(statement);
        }
    }

    fn emit_statement(&mut self, statement: &Statement) {
        match *statement {
            Statement::Int(to, op, left, right) => {
                let (left, right) = (self.emit_int(left), self.emit_int(right));
                let mut result = self.emit_int_op(op, &left, &right);
                if to != RAW_INT {
                    self.emit_guard(format!("FitsFixnum {result}"));
                    result = self.define("fixnum", format!("BoxInt {result}"));
                }
                self.variables[to] = result;
            }
            Statement::Float(to, op, left, right) => {
                let (left, right) = (self.emit_float(left), self.emit_float(right));
                let result = self.define("#float", format!("Float{op:?} {left}, {right}"));
                self.variables[to] = self.define("float", format!("BoxFloat {result}"));
            }
            Statement::Copy(to, from) => self.assign_if_type_matches(to, self.variables[from].clone()),
            Statement::Test(condition) => {
                let test = self.emit_test(condition);
                let condition = self.define("#bool", test);
                self.variables[ANY] = self.define("boolean", format!("BoxBool {condition}"));
            }
            Statement::NewObject(to, fields) => {
                let fields = fields.map(|field| &*self.variables[field]).join(", ");
                self.variables[to] = self.define("object", format!("NewObject(Point object Embedded) {fields}"));
            }
            Statement::NewArray(elements) => {
                let elements = elements.map(|element| &*self.variables[element]).join(", ");
                self.variables[ARRAY] = self.define("array", format!("NewArray(Array) {elements}"));
            }
            Statement::Load(to, location) => {
                let (_, address) = self.emit_address(location);
                let value = self.define("any", format!("Load{address}"));
                self.assign_if_type_matches(to, value);
            }
            Statement::Store(location, from) => {
                let ((object, address), value) = (self.emit_address(location), self.variables[from].clone());
                self.lines.extend([format!("Store{address}, {value}"), format!("WriteBarrier {object}, {value}")]);
            }
            Statement::Guard(condition) => {
                let test = self.emit_test(condition);
                self.emit_guard(test);
            }
            Statement::Checkpoint => self.emit_with_state("MaybeExit".into()),
            Statement::Call => {
                let result = self.create_name('v');
                self.emit_with_state(format!("{result}:any = Call(callback, call)"));
                self.lines.push(format!(
                    "CheckInvalidation(frame{}, {}, _) {result}",
                    self.frame.index,
                    self.frame.env + 1
                ));
                self.variables[ANY] = result;
            }
            Statement::If(condition, ref then, ref otherwise) => {
                let test = self.emit_test(condition);
                self.emit_if(test, |generator| generator.emit_statements(then), otherwise);
            }
            Statement::Loop(count, ref body) => self.emit_loop(count, body),
            Statement::Inline(ref body) => self.emit_inlined(body),
        }
    }
}
