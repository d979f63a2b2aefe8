// An expression graph that the host puts together from classes: combine(left(x), combine(first(x), second(x))).
// fxc: cs_5_0 main

interface Source {
    float at(float x);
};

interface Operator {
    float apply(float a, float b);
};

class Constant : Source {
    float value;
    float at(float x) { return value; }
};

class Sine : Source {
    float at(float x) { return sin(x); }
};

class Add : Operator {
    float apply(float a, float b) { return a + b; }
};

class Multiply : Operator {
    float apply(float a, float b) { return a * b; }
};

Source left, first, second;
Operator outer, inner;

cbuffer Nodes : register(b0) {
    Constant one;
    Constant two;
};

RWStructuredBuffer<float> values : register(u0);

[numthreads(100, 1, 1)]
void main(uint thread : SV_DispatchThreadID)
{
    float x = values[thread];
    values[thread] = outer.apply(left.at(x), inner.apply(first.at(x), second.at(x)));
}
