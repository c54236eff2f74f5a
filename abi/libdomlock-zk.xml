<abi-corpus version='2.1' soname='libdomlock-zk.so.0'>
  <elf-function-symbols>
    <elf-symbol name='domlock_zk_acquire' version='DOMLOCK_ZK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_zk_acquire_target' version='DOMLOCK_ZK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_zk_close' version='DOMLOCK_ZK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_zk_explain' version='DOMLOCK_ZK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_zk_fd' version='DOMLOCK_ZK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_zk_get_status' version='DOMLOCK_ZK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_zk_holds' version='DOMLOCK_ZK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_zk_open' version='DOMLOCK_ZK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_zk_release' version='DOMLOCK_ZK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='domlock_zk_shutdown' version='DOMLOCK_ZK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='cause.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <function-decl name='domlock_zk_explain' mangled-name='domlock_zk_explain' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_zk_explain@@DOMLOCK_ZK_1.0'>
      <parameter type-id='95e97e5e' name='code'/>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='handle.c' language='LANG_C11'>
    <type-decl name='long int' size-in-bits='64' id='95e97e5f'/>
    <class-decl name='domlock_zk_options' size-in-bits='320' is-struct='yes' visibility='default' id='ce8f364f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='root' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='scope' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='session_timeout_ns' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='flags' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='domlock_zk_status' size-in-bits='192' is-struct='yes' visibility='default' id='07553d9d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='session_timeout_ns' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='state' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='losses' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int64_t' type-id='95e97e5f' id='0c9942d2'/>
    <typedef-decl name='__uint32_t' type-id='f0981eeb' id='62f1140c'/>
    <typedef-decl name='__uint64_t' type-id='f0981eec' id='8910171f'/>
    <typedef-decl name='domlock' type-id='18baf15c' id='1ec5ed9f'/>
    <typedef-decl name='domlock_permit' type-id='9c313c2d' id='29425c13'/>
    <typedef-decl name='domlock_zk' type-id='4d13dad6' id='76aac83f'/>
    <typedef-decl name='int64_t' type-id='0c9942d2' id='9da381c4'/>
    <typedef-decl name='size_t' type-id='f0981eec' id='b59d7dce'/>
    <typedef-decl name='uint32_t' type-id='62f1140c' id='8f92235e'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eeb'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eec'/>
    <qualified-type-def type-id='50de630c' const='yes' id='580b6959'/>
    <pointer-type-def type-id='580b6959' size-in-bits='64' id='0cf70009'/>
    <qualified-type-def type-id='ce8f364f' const='yes' id='3d9df48e'/>
    <pointer-type-def type-id='3d9df48e' size-in-bits='64' id='a3a81e2c'/>
    <pointer-type-def type-id='1ec5ed9f' size-in-bits='64' id='82710b5a'/>
    <pointer-type-def type-id='29425c13' size-in-bits='64' id='ba906190'/>
    <pointer-type-def type-id='76aac83f' size-in-bits='64' id='d330a84c'/>
    <pointer-type-def type-id='d330a84c' size-in-bits='64' id='db991892'/>
    <pointer-type-def type-id='07553d9d' size-in-bits='64' id='1fc37e2d'/>
    <pointer-type-def type-id='9da381c4' size-in-bits='64' id='cb785ebf'/>
    <class-decl name='domlock' is-struct='yes' visibility='default' is-declaration-only='yes' id='18baf15c'/>
    <type-decl name='void' id='48b5725f'/>
    <class-decl name='domlock_target' is-struct='yes' visibility='default' is-declaration-only='yes' id='50de630c'/>
    <class-decl name='domlock_zk' is-struct='yes' visibility='default' is-declaration-only='yes' id='4d13dad6'/>
    <function-decl name='domlock_zk_open' mangled-name='domlock_zk_open' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_zk_open@@DOMLOCK_ZK_1.0'>
      <parameter type-id='82710b5a' name='dl'/>
      <parameter type-id='80f4b756' name='hosts'/>
      <parameter type-id='a3a81e2c' name='options'/>
      <parameter type-id='db991892' name='out'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_zk_close' mangled-name='domlock_zk_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_zk_close@@DOMLOCK_ZK_1.0'>
      <parameter type-id='d330a84c' name='zk'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='domlock_zk_acquire_target' mangled-name='domlock_zk_acquire_target' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_zk_acquire_target@@DOMLOCK_ZK_1.0'>
      <parameter type-id='d330a84c' name='zk'/>
      <parameter type-id='0cf70009' name='target'/>
      <parameter type-id='9da381c4' name='timeout_ns'/>
      <parameter type-id='ba906190' name='out'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_zk_acquire' mangled-name='domlock_zk_acquire' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_zk_acquire@@DOMLOCK_ZK_1.0'>
      <parameter type-id='d330a84c' name='zk'/>
      <parameter type-id='80f4b756' name='target'/>
      <parameter type-id='9da381c4' name='timeout_ns'/>
      <parameter type-id='ba906190' name='out'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_zk_release' mangled-name='domlock_zk_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_zk_release@@DOMLOCK_ZK_1.0'>
      <parameter type-id='d330a84c' name='zk'/>
      <parameter type-id='29425c13' name='permit'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_zk_holds' mangled-name='domlock_zk_holds' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_zk_holds@@DOMLOCK_ZK_1.0'>
      <parameter type-id='d330a84c' name='zk'/>
      <parameter type-id='29425c13' name='permit'/>
      <parameter type-id='cb785ebf' name='left_ns'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_zk_shutdown' mangled-name='domlock_zk_shutdown' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_zk_shutdown@@DOMLOCK_ZK_1.0'>
      <parameter type-id='d330a84c' name='zk'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_zk_fd' mangled-name='domlock_zk_fd' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_zk_fd@@DOMLOCK_ZK_1.0'>
      <parameter type-id='d330a84c' name='zk'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='domlock_zk_get_status' mangled-name='domlock_zk_get_status' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='domlock_zk_get_status@@DOMLOCK_ZK_1.0'>
      <parameter type-id='d330a84c' name='zk'/>
      <parameter type-id='1fc37e2d' name='out'/>
      <return type-id='95e97e5e'/>
    </function-decl>
  </abi-instr>
</abi-corpus>
