/* SPDX-License-Identifier: MIT */
#include "common/command.h"

#include "common/table.h"
#include "common/text.h"

#include <domlock.h>
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
	MAX_FLAGS = 32,
	OPERAND = 1,        /* what getopt returns for one */
	FIRST_FLAG = 0x100, /* and, counting from here, for a long option */
	HELP_INDENT = 27,
};

static char **command_line;
static char topic[32]; /* the family or command, as far as it is known */
static bool wants_help, wants_version;

static const struct flag global_flags[] = {
	{"table", 't', "TABLE", read_text, &table_choice.name,
         "a name or a path (default: $DOMLOCK_TABLE)"},
	{"existing", 0, NULL, read_switch, &table_choice.existing,
         "fail if the table does not exist"},
	{"any-owner", 0, NULL, read_switch, &table_choice.any_owner,
         "accept a table that belongs to another user"},
	{"help", 'h', NULL, read_switch, &wants_help, "print this help"},
	{"version", 'V', NULL, read_switch, &wants_version, "print the version"},
	{0},
};

void helper_exec(const char *name)
{
	char self[PATH_MAX] = "";

	/* Beside this program in a build tree, and near it in an installation that was moved. */
	if (readlink("/proc/self/exe", self, sizeof(self) - 1) > 0) {
		static const char *const places[] = {".", "../libexec/" PACKAGE};
		const char *directory = dirname(self);

		for (size_t i = 0; i < COUNT_OF(places); i++) {
			char *path = text_format("%s/%s/%s", directory, places[i], name);

			execv(path, command_line);
			free(path);
		}
	}

	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", HELPER_DIRECTORY, name);
	execv(path, command_line);

	int error = errno;

	fail_errno(text_format("run %s", path), error,
	           error == ENOENT ? "build and install domlock with this optional part" : NULL);
}

/* ---- Help ---- */

static void print_flags(const char *heading, const struct flag *flags)
{
	printf("\n%s:\n", heading);
	for (const struct flag *flag = flags; flag->name; flag++) {
		int used = flag->letter ? printf("  -%c, ", flag->letter) : printf("      ");

		used += printf("--%s %s", flag->name, flag->argument ? flag->argument : "");
		if (used > HELP_INDENT) {
			putchar('\n');
			used = 0;
		}
		printf("%*s  %s\n", HELP_INDENT - used, "", flag->help);
	}
}

static void print_command_help(const struct command *command)
{
	printf("Usage: domlockctl %s [OPTION...]%s%s\n\n%s.\n", command->name,
	       command->operands ? " " : "", command->operands ? command->operands : "",
	       command->summary);
	if (command->details)
		printf("%s\n", command->details);
	if (command->flags)
		print_flags("Options", command->flags);
	print_flags("Options of every command", global_flags);
}

static bool is_in_family(const struct command *command, const char *family)
{
	size_t length = strlen(family);

	return strncmp(command->name, family, length) == 0 && command->name[length] == ' ';
}

static void print_overview(const struct command *const *commands)
{
	puts("Usage: domlockctl [-t TABLE] COMMAND [OPTION...]\n\n"
	     "Shares per-site limits between the processes of this host.\n\nCommands:");
	for (; *commands; commands++)
		if (!*topic || is_in_family(*commands, topic))
			printf("  %-13s  %s\n", (*commands)->name, (*commands)->summary);
	print_flags("Options of every command", global_flags);
	puts("\nDurations are 250ms, 1.5s, 2m, 1h or bare seconds.\n"
	     "See 'domlockctl COMMAND --help' and domlockctl(1).");
}

/* ---- Options ---- */

struct parser {
	const struct flag *flags[MAX_FLAGS];
	struct option options[MAX_FLAGS + 1];
	char letters[2 * MAX_FLAGS + 3];
	int count;
};

static void parser_add(struct parser *parser, const struct flag *flag)
{
	for (; flag && flag->name && parser->count < MAX_FLAGS; flag++, parser->count++) {
		char *letters = strchr(parser->letters, '\0');

		parser->flags[parser->count] = flag;
		parser->options[parser->count] = (struct option){
			flag->name, flag->argument ? required_argument : no_argument, NULL,
			FIRST_FLAG + parser->count};
		if (flag->letter) {
			letters[0] = flag->letter;
			letters[1] = flag->argument ? ':' : '\0';
		}
	}
}

/* Starts getopt afresh. The '-' hands operands over in order, whatever POSIXLY_CORRECT says. */
static void parser_start(struct parser *parser, const struct flag *flags)
{
	*parser = (struct parser){.letters = "-:"};
	parser_add(parser, global_flags);
	parser_add(parser, flags);
	optind = 0;
}

/* Reads options up to the next operand, and returns that; NULL at "--" or the end. */
static char *parser_next(const struct parser *parser, int argc, char **argv)
{
	for (;;) {
		const char *word = argv[optind ? optind : 1];
		int found = getopt_long(argc, argv, parser->letters, parser->options, NULL);

		if (found == -1)
			return NULL;
		if (found == OPERAND)
			return optarg;
		if (found == ':')
			fail_usage("option '%s' needs an argument", word);
		if (found == '?')
			fail_usage("unknown option '%.100s'", word);
		for (int i = 0; i < parser->count; i++)
			if (found == FIRST_FLAG + i || found == parser->flags[i]->letter)
				parser->flags[i]->read(optarg, parser->flags[i]->out);
	}
}

/* Reads the command's options, and gathers its operands at the start of `operands`. */
static void parse_arguments(const struct command *command, int argc, char **argv, char **operands)
{
	struct parser parser;
	int count = 0;

	parser_start(&parser, command->flags);
	for (char *operand; (operand = parser_next(&parser, argc, argv));) {
		if (command->takes_program && count == command->most)
			fail_usage("'--' must come before the command '%.100s'", operand);
		operands[count++] = operand;
	}
	if (wants_help || wants_version)
		return;

	char **rest = argv + optind;

	if (command->takes_program) {
		/* A target that starts with '-' stands between two "--". */
		if (count < command->least && rest[0] && rest[1] && strcmp(rest[1], "--") == 0) {
			operands[count++] = rest[0];
			rest += 2;
		}
		if (count < command->least || !*rest)
			fail_usage("expected %s", command->operands);
	}
	while (*rest)
		operands[count++] = *rest++;
	if (count < command->least)
		fail_usage("expected %s", command->operands);
	if (count > command->most && !command->takes_program)
		fail_usage("unexpected argument '%.100s'", operands[command->most]);
}

/* ---- Dispatch ---- */

/* Adds a word to the topic. Returns the command that this names, or NULL for a family. */
static const struct command *follow(const struct command *const *commands, const char *word)
{
	char name[sizeof(topic)];
	int length = snprintf(name, sizeof(name), "%s%s%s", topic, *topic ? " " : "", word);

	for (; *commands && length < (int)sizeof(name); commands++) {
		bool is_whole = strcmp((*commands)->name, name) == 0;

		if (is_whole || is_in_family(*commands, name)) {
			memcpy(topic, name, sizeof(topic));
			fail_usage_of(topic);
			return is_whole ? *commands : NULL;
		}
	}
	fail_usage("unknown command '%.100s'", word);
}

/*
 * Were standard output closed, the table would be opened in its place and
 * printed into. These stand-ins fail as a closed descriptor does, and go at exec.
 */
static void fill_standard_descriptors(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/", O_PATH | O_CLOEXEC) != fd)
			fail(EXIT_FAILURE, "descriptor %d is closed; redirect it to /dev/null", fd);
}

int command_main(const struct command *const *commands, int argc, char **argv)
{
	static char **operands; /* stays reachable when a command fails */
	const struct command *command = NULL;
	int status = EXIT_SUCCESS;

	fill_standard_descriptors();
	command_line = argv;
	while (!command) {
		struct parser parser;

		parser_start(&parser, NULL);
		const char *word = parser_next(&parser, argc, argv);

		if (!word)
			break;
		command = follow(commands, word);
		argc -= optind - 1;
		argv += optind - 1;
	}
	if (command && command->helper)
		helper_exec(command->helper);
	if (command) {
		operands = allocated(calloc((size_t)argc, sizeof(*operands)));
		parse_arguments(command, argc, argv, operands);
	}

	if (wants_version)
		printf("domlockctl %s\n", domlock_version());
	else if (wants_help && command)
		print_command_help(command);
	else if (wants_help)
		print_overview(commands);
	else if (command)
		status = command->run(operands);
	else
		fail_usage("expected a command");
	output_flush();
	return status;
}
