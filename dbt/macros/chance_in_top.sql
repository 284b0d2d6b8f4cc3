{% macro chance_in_top(k, label_rank, tied, tied_labels) -%}
    {%- set places_left = 'least(' ~ tied ~ ', greatest(0, ' ~ k ~ ' - ' ~ label_rank ~ ' + 1))' -%}
    case
        when {{ places_left }} = 0 then 0
        when {{ places_left }} > {{ tied }} - {{ tied_labels }} then 1
        else 1 - list_product(list_transform(
            range({{ places_left }}),
            lambda drawn: 1 - {{ tied_labels }} / ({{ tied }} - drawn)
        ))
    end
{%- endmacro %}
