//! CSV: records under a header, or the rows of a grid.

use smidge_source::{Error, Result, Source};

use super::{Content, MAX_VALUES, Node, TOO_MANY_VALUES};
use crate::schema::Type;

/// Its line, and its cells without the empty ones at its end.
type Row = (usize, Vec<String>);

/// Spreadsheets part cells with whichever mark their locale prefers. Decimal commas go with the other two.
fn delimiter(file: &Source, kind: &Type) -> Result<u8> {
    let unquoted: String = file.text().split('"').step_by(2).collect();
    let lines_with = |mark: &u8| unquoted.lines().filter(|line| line.as_bytes().contains(mark)).count();
    let mark = [b',', b';', b'\t'].into_iter().max_by_key(lines_with).filter(|it| lines_with(it) > 0).unwrap_or(b',');
    let is_decimal = |cell: &str| !cell.contains(',') || split_number(cell.trim(), ',').is_some();
    if mark == b';' && lines_with(&b',') == lines_with(&mark) && !unquoted.split([';', '\n']).all(is_decimal) {
        let cause = "commas and semicolons may both part its cells; put the cells that hold one in quotes";
        return Err(Error::file("read", file.path(), cause));
    }
    // A spreadsheet that parts cells with commas saves a single column of sentences with bare semicolons.
    let is_one_column = matches!(kind, Type::List(_, item) if matches!(**item, Type::String));
    if mark == b';' && is_one_column && unquoted.lines().any(|line| !line.trim().is_empty() && !line.contains(';')) {
        let cause =
            "only some lines have a semicolon, which may part cells or belong to a text; put such a text in quotes";
        return Err(Error::file("read", file.path(), cause));
    }
    Ok(mark)
}

fn rows(file: &Source, delimiter: u8) -> Result<Vec<Row>> {
    let mut builder = csv::ReaderBuilder::new();
    let mut reader = builder.delimiter(delimiter).has_headers(false).flexible(true).from_reader(file.text().as_bytes());
    let (mut rows, mut values) = (Vec::new(), 0);
    for record in reader.records() {
        let record = record.map_err(|cause| Error::file("read", file.path(), cause))?;
        // A record's position is ahead of the blank lines before it.
        let (line, start) = record.position().map_or((1, 0), |at| (at.line() as usize, at.byte() as usize));
        let line = line + file.text().bytes().skip(start).take_while(|&byte| byte == b'\n').count();
        values += record.len();
        if values > MAX_VALUES {
            return Err(file.line(line).error(TOO_MANY_VALUES));
        }
        let mut cells: Vec<String> = record.iter().map(|cell| cell.trim().to_owned()).collect();
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        rows.push((line, cells));
    }
    Ok(rows)
}

/// The digits on either side of the one `mark` in a number.
fn split_number(cell: &str, mark: char) -> Option<(&str, &str)> {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    cell.trim_start_matches(['-', '+']).split_once(mark).filter(|(whole, part)| is_digits(whole) && is_digits(part))
}

/// The cells that are read as numbers, each with its line.
fn numbers<'n>(kind: &Type, node: &'n mut Node) -> Vec<(usize, &'n mut String)> {
    match (kind, &mut node.content) {
        (Type::Number(_), Content::Text(text)) => vec![(node.line, text)],
        (Type::List(_, item), Content::Items(items)) => items.iter_mut().flat_map(|it| numbers(item, it)).collect(),
        (Type::Grid(_, cell), Content::Items(rows)) => {
            let cells = rows
                .iter_mut()
                .filter_map(|row| if let Content::Items(it) = &mut row.content { Some(it) } else { None });
            cells.flatten().flat_map(|it| numbers(cell, it)).collect()
        }
        (Type::Record(fields), Content::Fields(given)) => {
            fields.iter().zip(given).flat_map(|(field, (_, node))| numbers(&field.kind, node)).collect()
        }
        _ => Vec::new(),
    }
}

/// Turns `0,5` into `0.5`. `1,500` may also be 1500, unless semicolons or other cells show that commas are decimal.
fn use_decimal_points(file: &Source, cells: Vec<(usize, &mut String)>, delimiter: u8) -> Result<()> {
    let may_be_thousands = |(whole, part): (&str, &str)| part.len() == 3 && whole.len() <= 3 && !whole.starts_with('0');
    let with_commas: Vec<_> = cells.iter().filter_map(|(_, cell)| split_number(cell, ',')).collect();
    if with_commas.is_empty() || (delimiter != b';' && with_commas.into_iter().all(may_be_thousands)) {
        return Ok(());
    }
    for (line, cell) in cells {
        if split_number(cell, '.').is_some_and(may_be_thousands) {
            let cause = "other cells have decimal commas, so its point may part thousands; write it without one";
            return Err(file.line(line).error(format!("`{cell}` is ambiguous: {cause}")));
        }
        if split_number(cell, ',').is_some() {
            *cell = cell.replace(',', ".");
        }
    }
    Ok(())
}

fn cell(row: &Row, column: usize) -> Node {
    Node { content: Content::Text(row.1.get(column).cloned().unwrap_or_default()), line: row.0 }
}

pub fn read(file: &Source, kind: &Type) -> Result<Node> {
    let delimiter = delimiter(file, kind)?;
    let mut node = shaped(file, kind, rows(file, delimiter)?)?;
    use_decimal_points(file, numbers(kind, &mut node), delimiter)?;
    Ok(node)
}

fn shaped(file: &Source, kind: &Type, mut rows: Vec<Row>) -> Result<Node> {
    // An empty row says nothing, except inside a grid whose cells may be empty.
    let kept = match kind {
        Type::Grid(size, cell) if !matches!(**cell, Type::Number(_)) => {
            size.map_or_else(|| rows.iter().rposition(|row| !row.1.is_empty()).unwrap_or(0), |(_, height)| height)
        }
        _ => 0,
    };
    let mut place = 0..;
    rows.retain(|row| place.next() < Some(kept) || !row.1.is_empty());
    let cells =
        |row: &Row, width: usize| (0..width.max(row.1.len())).map(|column| cell(row, column)).collect::<Vec<_>>();
    let items = match kind {
        Type::List(_, item) if let Type::Record(_) = **item => return records(file, item, &rows),
        Type::List(_, item) if item.range().is_some() || matches!(**item, Type::String) => {
            rows.iter().flat_map(|row| cells(row, 0)).collect()
        }
        Type::List(..) => rows.iter().map(|row| Node::items(cells(row, 0), row.0)).collect(),
        Type::Grid(size, _) => {
            let width = size.map_or_else(|| rows.iter().map(|row| row.1.len()).max().unwrap_or(0), |size| size.0);
            if width.saturating_mul(rows.len()) > MAX_VALUES {
                return Err(Error::file("read", file.path(), TOO_MANY_VALUES));
            }
            rows.iter().map(|row| Node::items(cells(row, width), row.0)).collect()
        }
        _ => return Err(Error::file("read", file.path(), "CSV holds a list or a grid; use JSON for this type")),
    };
    Ok(Node::items(items, 1))
}

/// The headings of a type, each with whether it has a default. A record inside a record gives `outer.inner`.
fn headings(kind: &Type, name: &str, has_default: bool) -> Vec<(String, bool)> {
    let Type::Record(fields) = kind else { return vec![(name.to_owned(), has_default)] };
    let dot = if name.is_empty() { "" } else { "." };
    fields.iter().flat_map(|it| headings(&it.kind, &format!("{name}{dot}{}", it.name), it.default.is_some())).collect()
}

fn record(kind: &Type, row: &Row, columns: &mut impl Iterator<Item = usize>) -> Node {
    let Type::Record(fields) = kind else { return cell(row, columns.next().unwrap_or(0)) };
    let fields = fields.iter().map(|field| (field.name.clone(), record(&field.kind, row, columns)));
    Node { content: Content::Fields(fields.collect()), line: row.0 }
}

/// The header is the first row that names a field, so titles may stand above it.
fn records(file: &Source, kind: &Type, rows: &[Row]) -> Result<Node> {
    let (wanted, have_defaults): (Vec<String>, Vec<bool>) = headings(kind, "", false).into_iter().unzip();
    let columns_of = |row: &Row, heading: &str| -> Vec<usize> {
        (0..row.1.len()).filter(|&at| row.1[at].replace([' ', '-'], "_").eq_ignore_ascii_case(heading)).collect()
    };
    let Some(header) = rows.iter().position(|row| wanted.iter().any(|heading| !columns_of(row, heading).is_empty()))
    else {
        return Err(file.line(1).error(format!("expected a header with the columns {}", wanted.join(", "))));
    };
    let column = |(heading, has_default): (&String, bool)| match columns_of(&rows[header], heading)[..] {
        [column] => Ok(column),
        // Past the end of every row, where cells are empty.
        [] if has_default => Ok(usize::MAX),
        [] => Err(file.line(rows[header].0).error(format!("the header has no column `{heading}`"))),
        _ => Err(file.line(rows[header].0).error(format!("the header has two columns `{heading}`"))),
    };
    let columns = wanted.iter().zip(have_defaults).map(column).collect::<Result<Vec<_>>>()?;
    let body = &rows[header + 1..];
    if let Some(long) = body.iter().find(|row| row.1.len() > rows[header].1.len()) {
        return Err(file.line(long.0).error("this row has more cells than the header"));
    }
    if body.len() * columns.len() > MAX_VALUES {
        return Err(Error::file("read", file.path(), TOO_MANY_VALUES));
    }
    Ok(Node::items(body.iter().map(|row| record(kind, row, &mut columns.iter().copied())).collect(), rows[header].0))
}
