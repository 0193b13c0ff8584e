# One section of a tool's manual page ($section: SYNOPSIS or OPTIONS), from its --describe.

def text: split("\\") | join("\\e");
def sentence: (.[:1] | ascii_upcase) + .[1:] + "." | text;
def fold: [scan("\\S.{0,76}(?= |$)|\\S+") | if test("^[.']") then "\\&" + . else . end] | join("\n");
def word: text | if test("^[A-Z][a-z][a-z]?$") then "\\&" + . else . end;
def value: if .value then " Ar \(.value | word)\(if .commas then " Ns Op , Ns Ar ..." else "" end)" else "" end;
def spelling:
	if .operand then "Ar \(.value | word)\(if .type == "array" then " ..." else "" end)"
	elif .letter then "Fl \(.letter)" + value
	else "Fl -\(.name)" + value end;
def spellings:
	if .operand then spelling
	else [(.letter // empty | "Fl \(.)"), (.name, .alias // empty | "Fl -\(.)")] as $names
		| ($names | join(" , ")) + value end;
def notes:
	(.description | sentence),
	(.enum // .items.enum // empty | "one of \(join(", "))" | sentence),
	(select(has("minimum") and (.common | not)) | "From \(.minimum) to \(.maximum)."),
	(select(.type == "array" and (.operand | not)) | "May be repeated."),
	(.default // empty | "the default is \(.)" | sentence);

.inputSchema as $schema
| [.params[] | .name as $name | $schema.properties[$name] + .
	+ { required: ($schema.required // [] | any(. == $name)) }]
| map(select(.operand)) as $operands
| map(select(.operand | not)) as $options
| if $section == "SYNOPSIS" then
	".Nm", ($options[], $operands[] | (if .required then "." else ".Op " end) + spelling)
else
	".Bl -tag -width Ds",
	($operands[], $options[] | ".It \(spellings)", (notes | fold)),
	".El", ".Pp", "The options that every tool has are in", ".Xr crewdeck 7 ."
end
