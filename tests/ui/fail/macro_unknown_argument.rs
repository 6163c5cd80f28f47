opwright::include_tablegen!("no/such/file.td", colour = "red");

fn main() {}
