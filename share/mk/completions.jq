# Shell completions ($shell: bash, zsh or fish) for all tools, from their --describe lines.

def printing:
	{ name: "json", description: "print JSON lines" },
	{ name: "human", letter: "H", description: "print short text" },
	{ name: "help", letter: "h", description: "print help" };
def params: .inputSchema.properties as $schemas
	| (.params[] | $schemas[.name] + .), printing
	| .choices = (.enum // .items.enum // [] | join(" "));
def options: params | select(.operand | not);
def operand_choices: [params | select(.operand) | .choices | select(. != "")] | join(" ");
def spellings: ("--" + (.name, .alias // empty)), ("-" + (.letter // empty));

def bash:
	"_crewdeck() {",
	"\tlocal word=$2 words=",
	"\tcase \"${1##*/} $3\" in",
	(.[] | .name as $tool
		| (options | select(.value)
			| "\t\([spellings | "\($tool) \(.)" | @sh] | join(" | "))) words=\(.choices | @sh) ;;"),
		"\t\($tool + " " | @sh)*) [[ $word == -* ]] && words=\([options | spellings] | join(" ") | @sh) || words=\(operand_choices | @sh) ;;"),
	"\tesac",
	"\tCOMPREPLY=($(compgen -W \"$words\" -- \"$word\"))",
	"}",
	"complete -o default -F _crewdeck \(map(.name) | join(" "))";

def zsh_text: [explode[] | [.] | implode | if test("[][:\\\\]") then "\\" + . else . end] | join("");
def zsh_value: if .choices == "" then "_files" else "(\(.choices))" end;
def zsh:
	"#compdef \(map(.name) | join(" "))",
	"case $service in",
	(.[] | "\(.name)) _arguments -S \([
		(options | . as $option | spellings | "\(if $option.type == "array" then "*" else "" end)\(.)[\($option.description | zsh_text)]"
			+ ($option | if .value then ":\(.name):\(zsh_value)" else "" end)),
		(params | select(.operand) | "\(if .type == "array" then "*" else "" end):\(.name):\(zsh_value)")
	] | @sh) ;;"),
	"esac";

def fish_text: "'" + (split("\\") | join("\\\\") | split("'") | join("\\'")) + "'";
def fish: .[] | "complete -c \(.name)" as $start
	| (options | "\($start) -l \(.name)\(if .letter then " -s " + .letter else "" end) -d \(.description | fish_text)"
		+ (if .choices != "" then " -x -a \(.choices | fish_text)" elif .value then " -r" else "" end)),
	(operand_choices | select(. != "") | "\($start) -a \(fish_text)");

if $shell == "bash" then bash elif $shell == "zsh" then zsh else fish end
