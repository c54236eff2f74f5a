<abi-corpus version='2.1' soname='libdomlock.so.0'>
  <elf-function-symbols>
    <elf-symbol name='domlock_acquire' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_acquire_any' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_acquire_target' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_await_label' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_cancel' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_charge' version='DOMLOCK_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_check' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_close' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_describe' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_explain' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_fd' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_forget' version='DOMLOCK_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_free' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_get_stats' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_guard_release' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_holds' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_learn_delay' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_list_keys' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_list_labels' version='DOMLOCK_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_list_members' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_list_needs' version='DOMLOCK_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_list_values' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_needs_addresses' version='DOMLOCK_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_next_event' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_next_result' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_open' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_parse_duration' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_pause' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_peek' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_prepare' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_release' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_release_and_pause' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_remove' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_renew' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_report' version='DOMLOCK_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_resume' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_retry_after' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_revoke' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_revoke_member' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_rules_differ' version='DOMLOCK_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_rules_dump' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_rules_load' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_rules_remove' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_rules_set' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_rules_warnings' version='DOMLOCK_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_save' version='DOMLOCK_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_shard' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_shutdown' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_strerror' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_submit' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_sweep' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_value_delete' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_value_get' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_value_set' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_version' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_wait' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_watch' version='DOMLOCK_1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='acquire.c' language='LANG_C11'>
    <class-decl name='domlock_request' size-in-bits='640' is-struct='yes' visibility='default' id='4d0db21e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='targets' type-id='0cf70009' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='timeout_ns' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='ttl_ns' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='flags' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='user_data' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='priority' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='cost' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='addresses' type-id='13956559' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='domlock_result' size-in-bits='704' is-struct='yes' visibility='default' id='468b2ff8'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='ticket' type-id='f9e8ad14' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='user_data' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='permit' type-id='29425c13' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='token' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='waited_ns' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='retry_ns' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='status' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='480'>
        <var-decl name='index' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='reason' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='544'>
        <var-decl name='previous' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='scope' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='window_ns' type-id='9da381c4' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='domlock_target' size-in-bits='192' is-struct='yes' visibility='default' id='50de630c'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='data' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='length' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='kind' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int32_t' type-id='95e97e5e' id='33f57a65'/>
    <typedef-decl name='domlock_permit' type-id='9c313c2d' id='29425c13'/>
    <typedef-decl name='domlock_ticket' type-id='9c313c2d' id='f9e8ad14'/>
    <typedef-decl name='int32_t' type-id='33f57a65' id='3ff5601b'/>
    <qualified-type-def type-id='80f4b756' const='yes' id='b99c00c9'/>
    <pointer-type-def type-id='b99c00c9' size-in-bits='64' id='13956559'/>
    <qualified-type-def type-id='4d0db21e' const='yes' id='5ccea831'/>
    <pointer-type-def type-id='5ccea831' size-in-bits='64' id='3452a281'/>
    <qualified-type-def type-id='50de630c' const='yes' id='580b6959'/>
    <pointer-type-def type-id='580b6959' size-in-bits='64' id='0cf70009'/>
    <pointer-type-def type-id='29425c13' size-in-bits='64' id='ba906190'/>
    <pointer-type-def type-id='468b2ff8' size-in-bits='64' id='f331b75e'/>
    <pointer-type-def type-id='f9e8ad14' size-in-bits='64' id='6d0d4b69'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <function-decl name='domlock_acquire_any' mangled-name='domlock_acquire_any' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_acquire_any@@DOMLOCK_1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='3452a281' name='request'/>
      <parameter type-id='f331b75e' name='out'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_acquire_target' mangled-name='domlock_acquire_target' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_acquire_target@@DOMLOCK_1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='0cf70009' name='target'/>
      <parameter type-id='9da381c4' name='timeout_ns'/>
      <parameter type-id='ba906190' name='out'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_acquire' mangled-name='domlock_acquire' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_acquire@@DOMLOCK_1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='80f4b756' name='target'/>
      <parameter type-id='9da381c4' name='timeout_ns'/>
      <parameter type-id='ba906190' name='out'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_submit' mangled-name='domlock_submit' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_submit@@DOMLOCK_1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='3452a281' name='request'/>
      <parameter type-id='6d0d4b69' name='out'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_peek' mangled-name='domlock_peek' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_peek@@DOMLOCK_1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='0cf70009' name='target'/>
      <parameter type-id='f331b75e' name='out'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='check.c' language='LANG_C11'>
    <typedef-decl name='domlock_problem_visitor' type-id='85f7c98a' id='4c149e72'/>
    <pointer-type-def type-id='4c149e72' size-in-bits='64' id='c92f18c9'/>
    <function-decl name='domlock_check' mangled-name='domlock_check' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_check@@DOMLOCK_1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='c92f18c9' name='visit'/>
      <parameter type-id='eaa32e2f' name='context'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-type size-in-bits='64' id='85f7c98a'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='collect.c' language='LANG_C11'>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='2048' id='d1617432'>
      <subrange length='256' type-id='f0981eeb' id='36e5b9fa'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='512' id='59daf3ef'>
      <subrange length='64' type-id='f0981eeb' id='b10be967'/>
    </array-type-def>
    <class-decl name='domlock_event' size-in-bits='3008' is-struct='yes' visibility='default' id='80132733'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='unix_ns' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='number' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='member' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='pid' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='type' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='kind' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='name_length' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='full_length' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='label' type-id='59daf3ef' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='name' type-id='d1617432' visibility='default'/>
      </data-member>
    </class-decl>
    <pointer-type-def type-id='80132733' size-in-bits='64' id='350e6673'/>
    <function-decl name='domlock_fd' mangled-name='domlock_fd' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_fd@@DOMLOCK_1'>
      <parameter type-id='82710b5a' name='dl'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_next_result' mangled-name='domlock_next_result' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_next_result@@DOMLOCK_1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='f331b75e' name='out'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_wait' mangled-name='domlock_wait' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_wait@@DOMLOCK_1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='f9e8ad14' name='ticket'/>
      <parameter type-id='9da381c4' name='timeout_ns'/>
      <parameter type-id='f331b75e' name='out'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_cancel' mangled-name='domlock_cancel' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_cancel@@DOMLOCK_1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='f9e8ad14' name='ticket'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_shutdown' mangled-name='domlock_shutdown' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_shutdown@@DOMLOCK_1'>
      <parameter type-id='82710b5a' name='dl'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_watch' mangled-name='domlock_watch' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_watch@@DOMLOCK_1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='8f92235e' name='types'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_next_event' mangled-name='domlock_next_event' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_next_event@@DOMLOCK_1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='350e6673' name='out'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_await_label' mangled-name='domlock_await_label' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_await_label@@DOMLOCK_1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='80f4b756' name='label'/>
      <parameter type-id='95e97e5e' name='present'/>
      <parameter type-id='9da381c4' name='timeout_ns'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='control.c' language='LANG_C11'>
    <class-decl name='domlock_swept' size-in-bits='320' is-struct='yes' visibility='default' id='98a2ff4e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='members' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='permits' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='places' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='values' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <pointer-type-def type-id='98a2ff4e' size-in-bits='64' id='09ff7f74'/>
    <pointer-type-def type-id='b59d7dce' size-in-bits='64' id='78c01427'/>
    <function-decl name='domlock_pause' mangled-name='domlock_pause' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_pause@@DOMLOCK_1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='0cf70009' name='target'/>
      <parameter type-id='9da381c4' name='pause_ns'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_resume' mangled-name='domlock_resume' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_resume@@DOMLOCK_1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='0cf70009' name='target'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_forget' mangled-name='domlock_forget' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_forget@@DOMLOCK_1.1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='0cf70009' name='target'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_learn_delay' mangled-name='domlock_learn_delay' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_learn_delay@@DOMLOCK_1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='0cf70009' name='target'/>
      <parameter type-id='9da381c4' name='delay_ns'/>
      <parameter type-id='9da381c4' name='keep_ns'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_charge' mangled-name='domlock_charge' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_charge@@DOMLOCK_1.1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='3452a281' name='request'/>
      <parameter type-id='9c313c2d' name='cost'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_revoke' mangled-name='domlock_revoke' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_revoke@@DOMLOCK_1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='0cf70009' name='target'/>
      <parameter type-id='78c01427' name='count'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_revoke_member' mangled-name='domlock_revoke_member' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_revoke_member@@DOMLOCK_1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='9c313c2d' name='member'/>
      <parameter type-id='78c01427' name='count'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_sweep' mangled-name='domlock_sweep' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_sweep@@DOMLOCK_1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='09ff7f74' name='out'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='describe.c' language='LANG_C11'>
    <array-type-def dimensions='1' type-id='dcaba129' size-in-bits='576' id='ba70b81e'>
      <subrange length='3' type-id='f0981eeb' id='56f209d2'/>
    </array-type-def>
    <type-decl name='double' size-in-bits='64' id='a0eb0f08'/>
    <class-decl name='domlock_description' size-in-bits='17920' is-struct='yes' visibility='default' id='7cb03bed'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='gap_ns' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='interval_ns' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='limit' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='key' type-id='d1617432' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2304'>
        <var-decl name='group' type-id='59daf3ef' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2816'>
        <var-decl name='limit_rule' type-id='d1617432' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='4864'>
        <var-decl name='gap_rule' type-id='d1617432' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='6912'>
        <var-decl name='interval_rule' type-id='d1617432' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='8960'>
        <var-decl name='group_rule' type-id='d1617432' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='11008'>
        <var-decl name='rate_rule' type-id='d1617432' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='13056'>
        <var-decl name='rate' type-id='ba70b81e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='13632'>
        <var-decl name='kind' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='13696'>
        <var-decl name='gap_factor' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='13760'>
        <var-decl name='max_pause_ns' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='13824'>
        <var-decl name='gap_factor_rule' type-id='d1617432' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='15872'>
        <var-decl name='max_pause_rule' type-id='d1617432' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='domlock_window' size-in-bits='192' is-struct='yes' visibility='default' id='dcaba129'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='span_ns' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='max' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='used' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='domlock_need_visitor' type-id='1db50de4' id='e600516d'/>
    <qualified-type-def type-id='7cb03bed' const='yes' id='908c5b3a'/>
    <pointer-type-def type-id='908c5b3a' size-in-bits='64' id='9cf35a30'/>
    <pointer-type-def type-id='7cb03bed' size-in-bits='64' id='b4809d2d'/>
    <pointer-type-def type-id='e600516d' size-in-bits='64' id='7e2236ae'/>
    <function-decl name='domlock_describe' mangled-name='domlock_describe' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_describe@@DOMLOCK_1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='0cf70009' name='target'/>
      <parameter type-id='b4809d2d' name='out'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_list_needs' mangled-name='domlock_list_needs' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_list_needs@@DOMLOCK_1.1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='0cf70009' name='target'/>
      <parameter type-id='80f4b756' name='address'/>
      <parameter type-id='7e2236ae' name='visit'/>
      <parameter type-id='eaa32e2f' name='context'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_needs_addresses' mangled-name='domlock_needs_addresses' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_needs_addresses@@DOMLOCK_1.1'>
      <parameter type-id='82710b5a' name='dl'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_shard' mangled-name='domlock_shard' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_shard@@DOMLOCK_1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='0cf70009' name='target'/>
      <parameter type-id='13956559' name='nodes'/>
      <parameter type-id='b59d7dce' name='count'/>
      <parameter type-id='78c01427' name='out_index'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-type size-in-bits='64' id='1db50de4'>
      <parameter type-id='9cf35a30'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5e'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='hold.c' language='LANG_C11'>
    <class-decl name='domlock_guard' size-in-bits='128' is-struct='yes' visibility='default' id='41d5b0e2'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='dl' type-id='82710b5a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='permit' type-id='29425c13' visibility='default'/>
      </data-member>
    </class-decl>
    <pointer-type-def type-id='41d5b0e2' size-in-bits='64' id='43c78ce0'/>
    <function-decl name='domlock_release' mangled-name='domlock_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_release@@DOMLOCK_1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='29425c13' name='permit'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_guard_release' mangled-name='domlock_guard_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_guard_release@@DOMLOCK_1'>
      <parameter type-id='43c78ce0' name='guard'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='domlock_release_and_pause' mangled-name='domlock_release_and_pause' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_release_and_pause@@DOMLOCK_1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='29425c13' name='permit'/>
      <parameter type-id='9da381c4' name='pause_ns'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_renew' mangled-name='domlock_renew' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_renew@@DOMLOCK_1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='29425c13' name='permit'/>
      <parameter type-id='9da381c4' name='ttl_ns'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_holds' mangled-name='domlock_holds' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_holds@@DOMLOCK_1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='29425c13' name='permit'/>
      <parameter type-id='cb785ebf' name='left_ns'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='inspect.c' language='LANG_C11'>
    <array-type-def dimensions='1' type-id='9da381c4' size-in-bits='1024' id='0a5bb98a'>
      <subrange length='16' type-id='f0981eeb' id='848d0938'/>
    </array-type-def>
    <class-decl name='domlock_histogram' size-in-bits='2112' is-struct='yes' visibility='default' id='d45e721d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='bounds_ns' type-id='0a5bb98a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='counts' type-id='b316cf0d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2048'>
        <var-decl name='sum_us' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='domlock_label_info' size-in-bits='256' is-struct='yes' visibility='default' id='be731232'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='label' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='grants' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='refusals' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='failures' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='domlock_member_info' size-in-bits='704' is-struct='yes' visibility='default' id='66f89ec4'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='started_unix_ns' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='pid' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='is_self' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='label' type-id='59daf3ef' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='domlock_room' size-in-bits='64' is-struct='yes' visibility='default' id='3a2cd3a6'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='used' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='max' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='domlock_stats' size-in-bits='5760' is-struct='yes' visibility='default' id='75348d18'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='path' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='created_unix_ns' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='rules_generation' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='format' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='exact_host' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='max_keys' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='members' type-id='3a2cd3a6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='leases' type-id='3a2cd3a6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='places' type-id='3a2cd3a6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='rules' type-id='3a2cd3a6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='values' type-id='3a2cd3a6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='grants' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='refused_busy' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='refused_resting' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='refused_paused' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='refused_blocked' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='timeouts' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='reclaimed' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1216'>
        <var-decl name='expired' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1280'>
        <var-decl name='revoked' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1344'>
        <var-decl name='recycled' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1408'>
        <var-decl name='full' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1472'>
        <var-decl name='wait' type-id='d45e721d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3584'>
        <var-decl name='hold' type-id='d45e721d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='5696'>
        <var-decl name='sites_pause_left_ns' type-id='9da381c4' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='domlock_label_visitor' type-id='5c71bcf1' id='fbc246a3'/>
    <typedef-decl name='domlock_member_visitor' type-id='880d0787' id='bb1a9627'/>
    <array-type-def dimensions='1' type-id='9c313c2d' size-in-bits='1024' id='b316cf0d'>
      <subrange length='16' type-id='f0981eeb' id='848d0938'/>
    </array-type-def>
    <qualified-type-def type-id='be731232' const='yes' id='a74bffd7'/>
    <pointer-type-def type-id='a74bffd7' size-in-bits='64' id='59a3fb47'/>
    <qualified-type-def type-id='66f89ec4' const='yes' id='1318d603'/>
    <pointer-type-def type-id='1318d603' size-in-bits='64' id='3919228b'/>
    <pointer-type-def type-id='fbc246a3' size-in-bits='64' id='8c738fce'/>
    <pointer-type-def type-id='bb1a9627' size-in-bits='64' id='a1d15ac0'/>
    <pointer-type-def type-id='75348d18' size-in-bits='64' id='d12155fe'/>
    <function-decl name='domlock_list_members' mangled-name='domlock_list_members' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_list_members@@DOMLOCK_1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='a1d15ac0' name='visit'/>
      <parameter type-id='eaa32e2f' name='context'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_list_labels' mangled-name='domlock_list_labels' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_list_labels@@DOMLOCK_1.1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='8c738fce' name='visit'/>
      <parameter type-id='eaa32e2f' name='context'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_get_stats' mangled-name='domlock_get_stats' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_get_stats@@DOMLOCK_1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='d12155fe' name='out'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-type size-in-bits='64' id='5c71bcf1'>
      <parameter type-id='59a3fb47'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='880d0787'>
      <parameter type-id='3919228b'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5e'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='list_keys.c' language='LANG_C11'>
    <class-decl name='domlock_holder_info' size-in-bits='256' is-struct='yes' visibility='default' id='eb3939a8'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='member' type-id='3919228b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='held_ns' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='left_ns' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='token' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='domlock_incident' size-in-bits='640' is-struct='yes' visibility='default' id='c08f47c3'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='unix_ns' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='status' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='pid' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='label' type-id='59daf3ef' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='domlock_key_info' size-in-bits='2112' is-struct='yes' visibility='default' id='fc3cd20d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name_length' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='full_length' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='kind' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='reason' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='limit' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='waiting' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='gap_ns' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='interval_ns' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='delay_ns' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='delay_left_ns' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='pause_left_ns' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='rest_left_ns' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='grants' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='holder_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='holders' type-id='d4857c1a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='place_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='places' type-id='0d4e7529' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='entries' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='rate' type-id='ba70b81e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1728'>
        <var-decl name='gap_factor' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1792'>
        <var-decl name='learnt_interval_ns' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1856'>
        <var-decl name='allowance' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1920'>
        <var-decl name='allowance_left_ns' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1984'>
        <var-decl name='failures' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2016'>
        <var-decl name='is_cached' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2048'>
        <var-decl name='incident' type-id='d7c7813c' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='domlock_place_info' size-in-bits='192' is-struct='yes' visibility='default' id='91d98095'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='member' type-id='3919228b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='waited_ns' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='waiting' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='is_silent' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='domlock_key_visitor' type-id='55be1190' id='ee887f3a'/>
    <qualified-type-def type-id='eb3939a8' const='yes' id='2dfb2337'/>
    <pointer-type-def type-id='2dfb2337' size-in-bits='64' id='7f5846a7'/>
    <qualified-type-def type-id='7f5846a7' const='yes' id='23a10b94'/>
    <pointer-type-def type-id='23a10b94' size-in-bits='64' id='d4857c1a'/>
    <qualified-type-def type-id='c08f47c3' const='yes' id='d0af2f7e'/>
    <pointer-type-def type-id='d0af2f7e' size-in-bits='64' id='d7c7813c'/>
    <qualified-type-def type-id='fc3cd20d' const='yes' id='2f2cfc0c'/>
    <pointer-type-def type-id='2f2cfc0c' size-in-bits='64' id='69d0efd2'/>
    <qualified-type-def type-id='91d98095' const='yes' id='b0c922c8'/>
    <pointer-type-def type-id='b0c922c8' size-in-bits='64' id='2ea1e9c6'/>
    <qualified-type-def type-id='2ea1e9c6' const='yes' id='c79bd3f9'/>
    <pointer-type-def type-id='c79bd3f9' size-in-bits='64' id='0d4e7529'/>
    <pointer-type-def type-id='ee887f3a' size-in-bits='64' id='79c6ba91'/>
    <function-decl name='domlock_list_keys' mangled-name='domlock_list_keys' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_list_keys@@DOMLOCK_1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='0cf70009' name='target'/>
      <parameter type-id='9c313c2d' name='flags'/>
      <parameter type-id='79c6ba91' name='visit'/>
      <parameter type-id='eaa32e2f' name='context'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-type size-in-bits='64' id='55be1190'>
      <parameter type-id='69d0efd2'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5e'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='remove.c' language='LANG_C11'>
    <function-decl name='domlock_remove' mangled-name='domlock_remove' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_remove@@DOMLOCK_1'>
      <parameter type-id='80f4b756' name='table'/>
      <parameter type-id='9c313c2d' name='flags'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='report.c' language='LANG_C11'>
    <class-decl name='domlock_answer' size-in-bits='384' is-struct='yes' visibility='default' id='379b7cbb'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='status' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='headers' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='headers_length' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='target' type-id='0cf70009' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='member' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <qualified-type-def type-id='379b7cbb' const='yes' id='54af5dfa'/>
    <pointer-type-def type-id='54af5dfa' size-in-bits='64' id='2010ae70'/>
    <function-decl name='domlock_report' mangled-name='domlock_report' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_report@@DOMLOCK_1.1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='29425c13' name='permit'/>
      <parameter type-id='2010ae70' name='answer'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='rules.c' language='LANG_C11'>
    <pointer-type-def type-id='a84c031d' size-in-bits='64' id='26a90f95'/>
    <pointer-type-def type-id='26a90f95' size-in-bits='64' id='9b23c9ad'/>
    <function-decl name='domlock_rules_load' mangled-name='domlock_rules_load' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_rules_load@@DOMLOCK_1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='80f4b756' name='text'/>
      <parameter type-id='b59d7dce' name='length'/>
      <parameter type-id='80f4b756' name='origin'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_rules_set' mangled-name='domlock_rules_set' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_rules_set@@DOMLOCK_1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='80f4b756' name='line'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_rules_remove' mangled-name='domlock_rules_remove' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_rules_remove@@DOMLOCK_1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='80f4b756' name='pattern'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_rules_dump' mangled-name='domlock_rules_dump' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_rules_dump@@DOMLOCK_1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='9b23c9ad' name='out'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_rules_differ' mangled-name='domlock_rules_differ' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_rules_differ@@DOMLOCK_1.1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='80f4b756' name='text'/>
      <parameter type-id='b59d7dce' name='length'/>
      <parameter type-id='80f4b756' name='origin'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_rules_warnings' mangled-name='domlock_rules_warnings' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_rules_warnings@@DOMLOCK_1.1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='80f4b756' name='text'/>
      <parameter type-id='b59d7dce' name='length'/>
      <parameter type-id='80f4b756' name='origin'/>
      <parameter type-id='9b23c9ad' name='out'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='save.c' language='LANG_C11'>
    <function-decl name='domlock_save' mangled-name='domlock_save' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_save@@DOMLOCK_1.1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='80f4b756' name='path'/>
      <parameter type-id='9c313c2d' name='flags'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='target.c' language='LANG_C11'>
    <pointer-type-def type-id='50de630c' size-in-bits='64' id='cbe6e46a'/>
    <pointer-type-def type-id='cbe6e46a' size-in-bits='64' id='3c7950c0'/>
    <function-decl name='domlock_prepare' mangled-name='domlock_prepare' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_prepare@@DOMLOCK_1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='0cf70009' name='target'/>
      <parameter type-id='3c7950c0' name='out'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_free' mangled-name='domlock_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_free@@DOMLOCK_1'>
      <parameter type-id='eaa32e2f' name='memory'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='values.c' language='LANG_C11'>
    <class-decl name='domlock_value_info' size-in-bits='320' is-struct='yes' visibility='default' id='7325509f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='data' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='length' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='version' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='owner' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='domlock_write' size-in-bits='256' is-struct='yes' visibility='default' id='c6139e00'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='flags' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='version' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='fence' type-id='29425c13' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='domlock_value_visitor' type-id='bc4a1466' id='0b37da28'/>
    <qualified-type-def type-id='7325509f' const='yes' id='8feb2762'/>
    <pointer-type-def type-id='8feb2762' size-in-bits='64' id='d72ed658'/>
    <qualified-type-def type-id='c6139e00' const='yes' id='685012ff'/>
    <pointer-type-def type-id='685012ff' size-in-bits='64' id='0b0da54f'/>
    <pointer-type-def type-id='0b37da28' size-in-bits='64' id='3570d24b'/>
    <pointer-type-def type-id='9c313c2d' size-in-bits='64' id='5d6479ae'/>
    <function-decl name='domlock_value_set' mangled-name='domlock_value_set' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_value_set@@DOMLOCK_1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='eaa32e2f' name='data'/>
      <parameter type-id='b59d7dce' name='length'/>
      <parameter type-id='0b0da54f' name='how'/>
      <parameter type-id='5d6479ae' name='out_version'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_value_delete' mangled-name='domlock_value_delete' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_value_delete@@DOMLOCK_1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='0b0da54f' name='how'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_value_get' mangled-name='domlock_value_get' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_value_get@@DOMLOCK_1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='80f4b756' name='name'/>
      <parameter type-id='eaa32e2f' name='buffer'/>
      <parameter type-id='78c01427' name='length'/>
      <parameter type-id='5d6479ae' name='out_version'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_list_values' mangled-name='domlock_list_values' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_list_values@@DOMLOCK_1'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='3570d24b' name='visit'/>
      <parameter type-id='eaa32e2f' name='context'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-type size-in-bits='64' id='bc4a1466'>
      <parameter type-id='d72ed658'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5e'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='open.c' language='LANG_C11'>
    <class-decl name='domlock_options' size-in-bits='960' is-struct='yes' visibility='default' id='fc849b81'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='flags' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='label' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='rules' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='rules_length' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='rules_origin' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='mode' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='group' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='max_keys' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='480'>
        <var-decl name='max_members' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='max_leases' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='544'>
        <var-decl name='max_places' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='max_rules' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='608'>
        <var-decl name='max_values' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='priority' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='slot_timeout_ns' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='format' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='suffix_list' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='saved_state' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__uint32_t' type-id='f0981eec' id='62f1140c'/>
    <typedef-decl name='__uint64_t' type-id='f0981eeb' id='8910171f'/>
    <typedef-decl name='domlock' type-id='18baf15c' id='1ec5ed9f'/>
    <typedef-decl name='size_t' type-id='f0981eeb' id='b59d7dce'/>
    <typedef-decl name='uint32_t' type-id='62f1140c' id='8f92235e'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eec'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eeb'/>
    <qualified-type-def type-id='fc849b81' const='yes' id='6e2867ce'/>
    <pointer-type-def type-id='6e2867ce' size-in-bits='64' id='4d9b8bec'/>
    <pointer-type-def type-id='1ec5ed9f' size-in-bits='64' id='82710b5a'/>
    <pointer-type-def type-id='82710b5a' size-in-bits='64' id='c7f50150'/>
    <type-decl name='void' id='48b5725f'/>
    <class-decl name='domlock' is-struct='yes' visibility='default' is-declaration-only='yes' id='18baf15c'/>
    <function-decl name='domlock_version' mangled-name='domlock_version' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_version@@DOMLOCK_1'>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='domlock_open' mangled-name='domlock_open' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_open@@DOMLOCK_1'>
      <parameter type-id='80f4b756' name='table'/>
      <parameter type-id='4d9b8bec' name='options'/>
      <parameter type-id='c7f50150' name='out'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_close' mangled-name='domlock_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_close@@DOMLOCK_1'>
      <parameter type-id='82710b5a' name='dl'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='error.c' language='LANG_C11'>
    <function-decl name='domlock_explain' mangled-name='domlock_explain' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_explain@@DOMLOCK_1'>
      <parameter type-id='95e97e5e' name='code'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='domlock_strerror' mangled-name='domlock_strerror' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_strerror@@DOMLOCK_1'>
      <parameter type-id='95e97e5e' name='code'/>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='duration.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <type-decl name='long int' size-in-bits='64' id='95e97e5f'/>
    <typedef-decl name='__int64_t' type-id='95e97e5f' id='0c9942d2'/>
    <typedef-decl name='int64_t' type-id='0c9942d2' id='9da381c4'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <pointer-type-def type-id='9da381c4' size-in-bits='64' id='cb785ebf'/>
    <function-decl name='domlock_parse_duration' mangled-name='domlock_parse_duration' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_parse_duration@@DOMLOCK_1'>
      <parameter type-id='80f4b756' name='text'/>
      <parameter type-id='cb785ebf' name='out_ns'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='retry_after.c' language='LANG_C11'>
    <function-decl name='domlock_retry_after' mangled-name='domlock_retry_after' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_retry_after@@DOMLOCK_1'>
      <parameter type-id='80f4b756' name='value'/>
      <parameter type-id='9da381c4' name='default_ns'/>
      <parameter type-id='9da381c4' name='cap_ns'/>
      <return type-id='9da381c4'/>
    </function-decl>
  </abi-instr>
</abi-corpus>
