# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Completion for domlockctl. Commands and options come from --help, so they are never stale.

# Offers the words that start with $cur. Unlike compgen -W, it expands nothing in them.
_domlockctl_offer() {
	local word
	for word; do
		if [[ $word == "$cur"* && $word != *[^[:alnum:]._-]* ]]; then
			COMPREPLY+=("$word")
		fi
	done
}

_domlockctl_files() {
	compopt -o default 2>/dev/null
}

# Completes an option's argument, by its name in --help.
_domlockctl_argument() {
	local tables
	case $1 in
	TABLE)
		tables=(/dev/shm/domlock.*)
		_domlockctl_offer "${tables[@]#/dev/shm/domlock.}"
		if [[ $cur == */* ]]; then _domlockctl_files; fi
		;;
	FILE) _domlockctl_files ;;
	FORMAT) _domlockctl_offer 1 2 ;;
	GROUP) mapfile -t COMPREPLY < <(compgen -g -- "$cur") ;;
	ORDER)
		_domlockctl_offer busy held waiting age key
		if [[ ${topic[0]} == top ]]; then _domlockctl_offer rate; fi
		;;
	PRIORITY) _domlockctl_offer low normal high ;;
	esac
}

# Reads the help of $topic into `commands` (the words that can follow) and `options`.
_domlockctl_read_help() {
	local line name
	local command='^  ([a-z]+( [a-z]+)?)  ' option='^  ((-.),|   ) (--[a-z-]+) ([^ ]*)'
	commands=() options=()
	while IFS= read -r line; do
		if [[ $line =~ $command ]]; then
			name=${BASH_REMATCH[1]#"${topic[*]} "}
			commands+=("${name% *}")
		elif [[ $line =~ $option ]]; then
			options[${BASH_REMATCH[3]}]=${BASH_REMATCH[4]}
			options[${BASH_REMATCH[2]:-${BASH_REMATCH[3]}}]=${BASH_REMATCH[4]}
		fi
	done < <("$program" "${topic[@]}" --help 2>/dev/null)
}

_domlockctl() {
	local program=$1 cur=$2 argument='' word i topic=() commands
	local -A options
	COMPREPLY=()

	_domlockctl_read_help
	for ((i = 1; i < COMP_CWORD; i++)); do
		word=${COMP_WORDS[i]}
		if [[ $argument ]]; then
			# Bash splits --table=NAME into three words.
			if [[ $word != = ]]; then argument=''; fi
		elif [[ $word == -- && ${topic[*]} == run ]]; then
			if declare -F _command_offset >/dev/null; then
				_command_offset $((i + 1))
			elif ((i + 1 == COMP_CWORD)); then
				mapfile -t COMPREPLY < <(compgen -c -- "$cur")
			else
				_domlockctl_files
			fi
			return 0
		elif [[ $word == -* ]]; then
			argument=${options[$word]-}
		elif ((${#commands[@]})); then
			topic+=("$word")
			_domlockctl_read_help
		fi
	done

	if [[ $argument ]]; then
		_domlockctl_argument "$argument"
	elif [[ $cur == -* ]]; then
		_domlockctl_offer "${!options[@]}"
	elif [[ ${topic[*]} == "rules load" || ${topic[*]} == save ]]; then
		_domlockctl_files
	else
		_domlockctl_offer "${commands[@]}"
	fi
	return 0
}

complete -F _domlockctl domlockctl
