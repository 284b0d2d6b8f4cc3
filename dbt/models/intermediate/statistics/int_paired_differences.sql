{{ paired_differences(
    ref('int_contests'), ref('int_contested_cells'), ref('int_contested_influences')
) }}
