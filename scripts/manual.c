/* usage: manual page|completion
 * Prints the manual page or the bash completion, from the tables of commands and options. */
#include "apps/cli/commands.h"
#include "apps/cli/options.h"
#include "config/scenario/algorithm_keys.h"
#include "config/scenario/bundled.h"
#include "io/formats/export.h"
#include "rocesim/rocesim.h"

#include <stdlib.h>
#include <string.h>

/* Prints text escaped for roff, in which a line that starts with a dot would be a command. */
static void print_roff(const char *before, const char *text, const char *after)
{
    printf("%s\\&", before);
    for (; *text; text++)
        fputs(*text == '-' ? "\\-" : *text == '\n' ? "\n\\&" : (char[]){*text, '\0'}, stdout);
    puts(after);
}

static void print_page(void)
{
    puts(".TH ROCESIM 1 \"\" \"rocesim " ROCESIM_VERSION "\"\n.nh\n.ad l\n"
         ".SH NAME\nrocesim \\- simulate RoCEv2 AI fabrics packet by packet\n"
         ".SH SYNOPSIS\n.B rocesim\n.I COMMAND\n[\\fIARGUMENT\\fR]...\n"
         ".SH DESCRIPTION\nA scenario is a YAML file with a topology and some traffic, an ns\\-3 "
         "config, or "
         "a name that\n.B rocesim list\ngives. Results go to standard output, and all else to "
         "standard error.\n"
         ".SH COMMANDS");
    for (const Command *const *command = commands; *command; command++) {
        printf(".TP\n\\fB%s\\fR ", (*command)->name);
        print_roff("", (*command)->usage, "");
        print_roff("", (*command)->purpose, "");
    }
    puts(".SH OPTIONS");
    for (const Option *option = options; option < options + OPTION_COUNT; option++) {
        printf(".TP\n\\fB\\-\\-%s\\fR ", option->name);
        print_roff("\\fI", option->value, "\\fR");
        print_roff("", option->help, ".");
    }
    puts(".SH EXIT STATUS\n0 done; 1 the system failed; 2 bad input; 3 a run ended with traffic "
         "unfinished; 130 interrupted.\n"
         ".SH EXAMPLES\n.nf\nrocesim run deadlock\n"
         "rocesim compare oversubscription \\-\\-vary topology.oversubscription=1:1,4:1\n"
         "rocesim tune ecn\\-tuning\nrocesim serve\n.fi\n"
         ".SH FILES\n.TP\n.I share/doc/rocesim/\nThe guides and the reference, beside this "
         "installation's bin.\n"
         ".TP\n.I share/rocesim/\nThe JSON Schema for editors, and copies of the built\\-in "
         "scenarios and models.");
}

static void print_keys(const KeyTable *table, const char *prefix)
{
    for (const Key *key = table->keys; key < table->keys + table->count; key++) {
        char path[100];
        snprintf(path, sizeof path, "%s%s%s", prefix, key->name,
                 !key->table && key->type != KEY_ALGORITHM ? "="
                 : key->type == KEY_LIST                   ? ".0."
                                                           : ".");
        if (key->table && !key->table->is_partial)
            print_keys(key->table, path);
        else
            printf(" %s", path);
    }
}

static void print_algorithm_keys(void)
{
    for (AlgorithmKind kind = 0; kind < ALGORITHM_KINDS; kind++)
        for (size_t i = 0; algorithm_at(NULL, kind, i); i++) {
            AlgorithmKeys keys;
            char prefix[100];
            algorithm_keys_make(&keys, kind, algorithm_at(NULL, kind, i));
            snprintf(prefix, sizeof prefix, "%s.", algorithm_sections[kind]);
            print_keys(&keys.table, prefix);
        }
}

static void print_completion(void)
{
    fputs("# bash completion for rocesim\n_rocesim() {\n"
          "    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} choices=\n"
          "    local formats='" EXPORT_FORMATS " " STUDY_FORMATS
          "'\n    formats=${formats// or / }\n    local scenarios='",
          stdout);
    for (const BundledFile *file = bundled_files; file->name; file++)
        if (!strcmp(file->folder, "scenarios"))
            printf(" %s", file->name);
    fputs("'\n    local keys='", stdout);
    print_keys(&scenario_keys, "");
    print_algorithm_keys();
    fputs("'\n    case $COMP_CWORD,$before,${COMP_WORDS[1]},$word in\n    1,*) choices='--help "
          "--version",
          stdout);
    for (const Command *const *command = commands; *command; command++)
        printf(" %s", (*command)->name);
    puts("' ;;\n    *,--as,*) choices=${formats//,/} ;;\n"
         "    *,--set,* | *,--vary,* | *,--range,*) choices=$keys; compopt -o nospace 2>/dev/null "
         ";;\n"
         "    *,-o,* | *,--output,*) ;;");
    for (const Command *const *command = commands; *command; command++) {
        printf("    *,%s,-*) choices='--help", (*command)->name);
        for (const Option *option = options; option < options + OPTION_COUNT; option++)
            if (command_takes(*command, option->name))
                printf(" --%s", option->name);
        puts("' ;;");
        if ((*command)->operand && !strcmp((*command)->operand, "SCENARIO"))
            printf(
                "    *,%s,*) choices=\"$scenarios $(compgen -f -X '!*.y*ml' -- \"$word\")\" ;;\n",
                (*command)->name);
    }
    puts("    esac\n    local choice\n    local -a all\n    read -r -d '' -a all <<<\"$choices\"\n "
         "   COMPREPLY=()\n"
         "    for choice in \"${all[@]}\"; do\n        [[ $choice != \"$word\"* ]] || "
         "COMPREPLY+=(\"$choice\")\n    done\n"
         "}\ncomplete -o default -F _rocesim rocesim");
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return EXIT_INPUT;
    (!strcmp(argv[1], "page") ? print_page : print_completion)();
    return EXIT_SUCCESS;
}
