// Included by the passing cases.

/// The text after these passes, or the error's message.
fn run(passes: &str, text: &str) -> String {
    let (mut context, mut registry) = (opwright::pipeline::context(), opwright::pipeline::registry());
    EXTENSION.register(&mut context);
    EXTENSION.add_to(&mut registry);
    let pipeline = opwright::pass::Pipeline::parse(&format!("builtin.module({passes})"), &registry).unwrap();
    let module = opwright::text::parse(&context, "input", text, Default::default());
    let module = module.and_then(|mut module| pipeline.run(&mut module, &context).map(|()| module));
    let text = module.map(|module| opwright::text::print(&context, &module, Default::default()));
    text.unwrap_or_else(|error| error.message().to_owned()).split_whitespace().collect::<Vec<_>>().join(" ")
}
